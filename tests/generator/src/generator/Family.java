package generator;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A program for class scope: a class with a superclass, a subclass and two nested classes. Their methods reach
 * fields through several references and call each other freely, for as long as the test's fuel lasts.
 */
final class Family {
    /** Each takes an int, a string and an array. */
    static final List<String> PUBLIC_METHODS = Arrays.asList("m0", "m1", "m2");

    private static final int LINES_PER_METHOD = 9;
    private static final String[] OWN_FIELDS = {"count", "secret", "inherited", "peer.count", "peer.secret", "cell.value"};

    private final String name;
    private final Dice dice;
    private final Source out = new Source();

    private Family(String name, Dice dice) {
        this.name = name;
        this.dice = dice;
    }

    static Source generate(String name, long seed) {
        return new Family(name, new Dice(seed)).write();
    }

    private Source write() {
        out.line("package gen;");
        out.line("import java.io.*;");
        out.line("import java.util.Arrays;");
        out.line("import java.util.function.IntUnaryOperator;");
        writeSuperclass();
        out.open("public class " + name + " extends " + name + "Base implements Cloneable, Serializable");
        writeFields();
        writeConstructors();
        for (String method : PUBLIC_METHODS) {
            writeMethod("public int " + method, instanceScope(), true);
        }
        writeMethod("private int hidden", instanceScope(), true);
        writeMethod("static int common", staticScope(), false);
        writeFixedMethods();
        writeNestedClasses();
        Helpers.write(out);
        out.close();
        new FamilyTest(name, dice, out).write();
        return out;
    }

    /** If it is not serialisable, its constructor runs on deserialised objects too. */
    private void writeSuperclass() {
        out.open("class " + name + "Base" + dice.pick("", " implements Serializable"));
        out.line("static int made;");
        out.line("int inherited" + dice.pick(";", " = 2;"));
        out.line("int count = 1;");
        out.open(name + "Base()");
        out.line("if (made++ % 2 == 0) prepare();");
        out.close();
        out.line("void prepare() { inherited++; }");
        out.open("public int bump(int step)");
        out.line("if (inherited > step) inherited -= count;");
        out.line("return inherited += step;");
        out.close();
        out.close();
    }

    private void writeFields() {
        out.line("static int fuel;");
        out.line("static " + name + " shared;");
        out.line("static int level" + dice.pick(";", " = 3;"));
        out.line("int count" + dice.pick(";", " = level > 2 ? level : 4;"));
        out.line("private int secret" + dice.pick(";", " = 5;"));
        out.line(dice.pick("", "private ", "volatile ") + "long total;");
        out.line(dice.pick("", "private ", "transient ") + "String text" + dice.pick(";", " = word(count);"));
        out.line(name + " peer = this;");
        out.line("final Cell cell = new Cell();");
    }

    private void writeConstructors() {
        out.open("public " + name + "()");
        out.line(dice.pick("this(level);", "total += count;"));
        out.close();
        out.open("public " + name + "(int start)");
        out.line("if (start > secret) count = start;");
        out.line("if (shared != null && start % 2 == 0) peer = shared;");
        out.line("shared = this;");
        out.close();
    }

    private void writeFixedMethods() {
        out.open("@Override void prepare()");
        out.line(dice.pick("secret = count + 1;", "count += secret;", "total = inherited;"));
        out.close();
        out.line("public void link(" + name + " other) { peer = other; }");
        out.line("public int tally() { return count + secret + super.count + (int) total + note(cell.value); }");
        out.line("public IntUnaryOperator later() { return step -> secret += step + count; }");
        out.line("public " + name + " copy() throws CloneNotSupportedException { return (" + name + ") clone(); }");
    }

    private void writeNestedClasses() {
        out.open("static class Cell implements Serializable");
        out.line("private int value" + dice.pick(";", " = level;"));
        out.line("int swap(int next) { int old = value; value = next; return old; }");
        out.close();
        out.open("class View");
        Scope view = instanceScope();
        out.line("int seen;");
        view.add("seen", Type.INT, Variable.Role.FIELD);
        writeMethod("public int look", view, false);
        out.close();
        out.open("static class Child extends " + name);
        Scope child = staticScope();
        addFields(child, "count", "inherited", "peer.secret");
        child.allowCall("Child.super.m0");
        child.allowCall("m1");
        writeMethod("@Override public int m0", child, false);
        out.close();
    }

    private Scope staticScope() {
        Scope scope = new Scope();
        addFields(scope, "level", "made", "shared.secret");
        scope.allowCall("common");
        scope.allowCall("shared." + dice.pick(PUBLIC_METHODS));
        return scope;
    }

    private Scope instanceScope() {
        Scope scope = staticScope();
        addFields(scope, OWN_FIELDS);
        scope.add("total", Type.LONG, Variable.Role.FIELD);
        scope.add("text", Type.STRING, Variable.Role.FIELD);
        scope.allowCall("hidden");
        scope.allowCall(dice.pick(PUBLIC_METHODS));
        scope.allowCall("peer." + dice.pick(PUBLIC_METHODS));
        return scope;
    }

    private static void addFields(Scope scope, String... fields) {
        for (String field : fields) {
            scope.add(field, Type.INT, Variable.Role.FIELD);
        }
    }

    private void writeMethod(String header, Scope outer, boolean hasAlias) {
        Scope scope = outer.nested();
        List<String> parameters = new ArrayList<>();
        for (Type type : new Type[] {Type.INT, Type.STRING, Type.ARRAY}) {
            parameters.add(type.keyword + " " + scope.declare(type, Variable.Role.LOCAL));
        }
        out.open(header + "(" + String.join(", ", parameters) + ")");
        Statements statements = new Statements(dice, out, out.lineCount() + LINES_PER_METHOD);
        out.line("if (--fuel < 0) return " + statements.over(scope).read(Type.INT) + ";");
        if (hasAlias) {
            out.line(name + " other = " + statements.over(scope).condition() + " ? this : peer;");
            addFields(scope, "other.count", "other.inherited");
        }
        statements.fill(scope);
        Expressions values = statements.over(scope);
        out.line(values.assignableInteger() + " = " + values.call() + ";");
        out.line("return " + values.integer() + ";");
        out.close();
    }
}
