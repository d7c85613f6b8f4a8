package generator;

import java.util.ArrayList;
import java.util.List;

/** One self-contained class: fields, two constructors, random methods, and {@code run} to call them. */
final class Program {
    private static final int MIN_LINES = 60;
    private static final int MAX_LINES = 150;
    private static final int LINES_FOR_METHODS = 75;

    private final String name;
    private final Dice dice;
    private final Source out = new Source();
    private final Scope staticScope = new Scope();
    private final Scope instanceScope = new Scope();
    private final List<String> methods = new ArrayList<>();

    private Program(String name, Dice dice) {
        this.name = name;
        this.dice = dice;
    }

    static Source generate(String name, long seed) {
        Dice dice = new Dice(seed);
        while (true) {
            Source source = new Program(name, dice).write();
            if (MIN_LINES <= source.lineCount() && source.lineCount() <= MAX_LINES) {
                return source;
            }
        }
    }

    private Source write() {
        out.line("package gen;");
        out.line("import java.util.Arrays;");
        out.line("import java.util.function.IntUnaryOperator;");
        out.open("public class " + name);
        writeFields();
        writeConstructors();
        int methodCount = dice.between(1, 3);
        for (int i = 0; i < methodCount; i++) {
            writeMethod("m" + i, LINES_FOR_METHODS / methodCount);
        }
        writeRun();
        Helpers.write(out);
        out.close();
        return out;
    }

    private void writeFields() {
        out.line("static " + name + " shared;");
        staticField(Type.INT, "level", String.valueOf(dice.between(0, 5)));
        staticField(Type.DOUBLE, "ratio", "level * 0.5");
        instanceField(Type.INT, "count", "level > " + dice.between(0, 4) + " ? level : " + dice.between(1, 5));
        instanceField(Type.LONG, "total", "count * 3L");
        instanceField(Type.STRING, "text", "word(count)");
    }

    private void staticField(Type type, String field, String value) {
        out.line("static " + type.keyword + " " + field + " = " + value + ";");
        staticScope.add(field, type, Variable.Role.FIELD);
        instanceScope.add(field, type, Variable.Role.FIELD);
    }

    private void instanceField(Type type, String field, String value) {
        // Before Java 11, an anonymous class reaches a private field through a synthetic accessor.
        out.line(dice.pick("", "private ") + type.keyword + " " + field + " = " + value + ";");
        instanceScope.add(field, type, Variable.Role.FIELD);
    }

    /** Neither calls the other, so each gets a copy of the field initialisers. */
    private void writeConstructors() {
        out.open(name + "()");
        out.line("total += count;");
        out.close();
        Scope scope = instanceScope.nested();
        String parameter = scope.declare(Type.INT, Variable.Role.LOCAL);
        out.open(name + "(int " + parameter + ")");
        out.line("if (" + new Expressions(dice, scope).condition() + ") count = " + parameter + ";");
        out.line("total -= count;");
        out.close();
    }

    private void writeMethod(String method, int lines) {
        boolean isStatic = dice.percent(30);
        Scope scope = (isStatic ? staticScope : instanceScope).nested();
        List<String> parameters = new ArrayList<>();
        for (Type type : new Type[] {Type.INT, Type.STRING, Type.ARRAY}) {
            parameters.add(type.keyword + " " + scope.declare(type, Variable.Role.LOCAL));
        }
        String modifiers = (isStatic ? "static " : "") + (dice.percent(10) ? "synchronized " : "");
        out.open(modifiers + "int " + method + "(" + String.join(", ", parameters) + ")");
        Statements statements = new Statements(dice, out, out.lineCount() + lines);
        statements.declaration(scope);
        statements.declaration(scope);
        statements.fill(scope);
        out.line("return " + statements.over(scope).integer() + " + " + statements.over(scope).integer() + ";");
        out.close();

        methods.add(method);
        instanceScope.allowCall(method);
        if (isStatic) {
            staticScope.allowCall(method);
        }
    }

    /** Prints no exception messages: they differ between JVMs, and vanish once the JIT has run. */
    private void writeRun() {
        out.open("public static String run()");
        out.line("StringBuilder results = new StringBuilder(\"" + name + "\");");
        out.open("for (int round = 0; round < " + 10 * methods.size() + "; round++)");
        out.line("int input = round / " + methods.size() + " - 2;");
        out.open("try");
        out.line(name + " target = input % 2 == 0 ? new " + name + "() : new " + name + "(input);");
        out.line("shared = input % 3 == 0 ? target : input == 4 ? null : shared;");
        for (int i = 0; i < methods.size(); i++) {
            out.line("if (round % " + methods.size() + " == " + i + ") results.append(' ').append(target."
                    + methods.get(i) + "(input, word(input + 1), table(input)));");
        }
        out.line("note(target.count + (int) target.total);");
        out.reopen("catch (RuntimeException e)");
        out.line("results.append(' ').append(e.getClass().getSimpleName());");
        out.close();
        out.close();
        out.line("return results + \" \" + level + \" \" + (long) ratio + \" \" + checksum;");
        out.close();
    }
}
