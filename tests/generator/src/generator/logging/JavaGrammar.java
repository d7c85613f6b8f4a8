package generator.logging;

import generator.Dice;
import java.util.Arrays;

/** Java 17 and later: switch expressions, patterns, records, try-with-resources and lambdas. */
final class JavaGrammar extends Grammar {
    private final int release;

    JavaGrammar(Dice dice, int release) {
        super(dice);
        this.release = release;
    }

    @Override
    String extension() {
        return "java";
    }

    @Override
    void program(Code packageName) {
        out.text("package #;", packageName);
        out.text("import runtime.*;");
        out.text("import static support.Support.*;");
        out.open("public final class Program");
        out.text("private Program() {}");
        for (int i = 0; i < 3; i++) {
            entry(scope -> {});
        }
        out.close();
    }

    @Override
    String functionHeader() {
        return "public static int #(int #, int #)";
    }

    @Override
    void ownStatement(Scope scope) {
        JavaPatterns patterns = new JavaPatterns(this, release);
        dice.runOne(
                () -> switchOnConstants(scope),
                () -> switchOnConstants(scope),
                () -> patterns.write(scope),
                () -> patterns.write(scope),
                () -> patterns.write(scope),
                () -> choiceOverLines(scope),
                () -> forEach(scope),
                () -> countingLoop(scope),
                () -> resources(scope),
                () -> lambda(scope),
                () -> out.statement("assert # || #", values.test("Input.mostly(#)", values.feed(scope)), values.comparison(scope)));
    }

    private void switchOnConstants(Scope scope) {
        dice.runOne(
                () -> switchOn(scope, Code.of("Input.few(#)", values.read(scope)), "case 0", "case 1, 2", "default"),
                () -> switchOn(scope, values.readObject(subject(scope, "String", "Input.word()")),
                        "case \"a\", \"b\"", "case \"Aa\"", "case \"BB\"", "default"),
                () -> switchOn(scope, values.readObject(subject(scope, "Input.Size", "Input.size()")),
                        "case SMALL", dice.pick("case MEDIUM, LARGE", "default")));
    }

    private void switchOn(Scope scope, Code selector, String... labels) {
        out.loose();
        String decision = out.decision();
        // Only an expression must name every constant of an enum, and so has no way past its arms.
        if (Arrays.asList(labels).contains("default") && dice.percent(40)) {
            out.begin("switch (#)", selector);
            for (String label : labels) {
                out.open("# ->", label);
                out.log(out.outcome(decision, "arm" + out.line()));
                body(scope.withoutLoop());
            }
            out.close();
            return;
        }
        Variable result = beginSwitchExpression(selector);
        for (String label : labels) {
            arm(scope.withoutJumps(), Code.of(label), out.outcome(decision, "arm" + out.line()));
        }
        endSwitchExpression(scope, result);
    }

    Variable beginSwitchExpression(Code selector) {
        Variable result = Variable.fixed(newName("c"), out.line());
        out.begin("int # = switch (#)", result.name, selector);
        return result;
    }

    void endSwitchExpression(Scope scope, Variable result) {
        out.belongsTo(Integer.parseInt(result.definition));
        out.close(";");
        scope.with(result);
    }

    /** The twin makes the call {@code onEntry} first. */
    void arm(Scope scope, Code label, String onEntry) {
        if (dice.percent(65)) {
            out.text("# -> #;", label, numberOnItsLine(scope).after(onEntry));
        } else {
            out.open("# ->", label);
            out.log(onEntry);
            block(scope);
            out.statement("yield #", number(scope));
            out.close();
        }
    }

    private void choiceOverLines(Scope scope) {
        int header = out.line();
        Variable result = Variable.fixed(newName("c"), header);
        out.log(out.reach());
        out.text("int # = #", result.name, values.condition(scope));
        out.text("? #", values.arithmetic(scope).after(out.reach()));
        out.belongsTo(header);
        out.text(": #;", values.arithmetic(scope).after(out.reach()));
        scope.with(result);
    }

    private void forEach(Scope scope) {
        Variable element = Variable.fixed(newName("n"), out.line());
        Code numbers = Code.of(dice.pick("Input.numbers(#)", "Input.list(#)"), values.read(scope));
        out.begin("for (int # : #)", element.name, values.each(numbers));
        body(scope.loopBody().with(element));
    }

    private void countingLoop(Scope scope) {
        Variable counter = Variable.fixed(newName("i"), out.line());
        Code goesOn = values.test("# < Input.few(#)", values.feed(counter), values.feed(scope));
        Code step = Code.of("#++", counter.name).loggedAs("# = # + 1", counter.name, values.read(counter));
        out.begin("for (int # = 0; #; #)", counter.name, goesOn, step);
        Scope body = scope.loopBody();
        body.variables.add(counter);
        body(body);
    }

    private void resources(Scope scope) {
        Variable resource = Variable.fixed(newName("r"), out.line());
        Code others = dice.percent(30) ? Code.of("; var # = Input.open(#)", newName("r"), values.read(scope)) : Code.of("");
        out.begin("try (var # = Input.open(#)#)", resource.name, values.read(scope), others);
        note(Code.of("#.size()", values.readObject(resource)));
        tryBlock(scope, scope.nested(), false);
    }

    private void lambda(Scope scope) {
        Variable parameter = Variable.fixed(newName("p"), Variable.ENTRY);
        Scope body = closure(scope).with(parameter);
        body.mayReturn = true;
        out.begin("Input.repeat(# ->", parameter.name);
        closureBlock(body);
        out.statement("return #", number(body));
        out.close(");");
    }
}
