package generator.logging;

import generator.Dice;
import java.util.function.Consumer;

/** The functions and statements that all the languages have. A subclass spells them where it differs from Java, and adds its own. */
abstract class Grammar {
    private static final int MAX_DEPTH = 3;
    private static final int LINES_PER_FUNCTION = 22;

    final Dice dice;
    final Listing out = new Listing();
    final Expressions values;
    private int names;
    private int lineLimit;

    Grammar(Dice dice) {
        this.dice = dice;
        values = new Expressions(dice, out);
    }

    abstract String extension();

    /** Writes the whole file. */
    abstract void program(Code packageName);

    /** With {@code #} for the name of the function and for those of its two parameters. */
    abstract String functionHeader();

    /** The start of a declaration. A type is named as in Java. */
    String declarator(String type, Variable variable) {
        return type + " " + variable.name;
    }

    /** Ends the block of a {@code try}, and catches what {@code Input.risky} throws. */
    void beginCatch(String name) {
        out.reopen("catch (IllegalStateException #)", name);
    }

    /** With {@code #} for the condition and for both values. */
    String conditionalExpression() {
        return "# ? # : #";
    }

    /** A statement that only this language has. */
    abstract void ownStatement(Scope scope);

    /** Whether it has {@code break}, {@code continue} and {@code do}. */
    boolean hasLoopJumps() {
        return true;
    }

    String newName(String prefix) {
        return prefix + names++;
    }

    /** A function that the driver calls, and later functions too. {@code start} writes its first statements. */
    void entry(Consumer<Scope> start) {
        String name = newName("entry");
        int first = out.line();
        Scope scope = parameters();
        out.open(functionHeader(), name, scope.variables.get(0).name, scope.variables.get(1).name);
        start.accept(scope);
        finishFunction(scope, first);
        values.calls.add(name + "(#, #)");
    }

    Scope parameters() {
        Scope scope = new Scope();
        scope.mayReturn = true;
        return scope.with(Variable.fixed(newName("p"), Variable.ENTRY)).with(Variable.fixed(newName("p"), Variable.ENTRY));
    }

    void finishFunction(Scope scope, int firstLine) {
        lineLimit = out.line() + LINES_PER_FUNCTION;
        scope.with(declare("int", Variable.assignable(newName("v")), values.arithmetic(scope)));
        while (out.line() < lineLimit) {
            statement(scope);
        }
        out.statement("return #", number(scope));
        out.sites.add("function " + firstLine + " " + out.line());
        out.close();
    }

    /** It can always complete normally. */
    void block(Scope scope) {
        for (int remaining = dice.between(1, 2); remaining > 0; remaining--) {
            statement(scope);
        }
    }

    /** The rest of a block whose header has been written. */
    void body(Scope scope) {
        block(scope);
        out.close();
    }

    Code number(Scope scope) {
        if (dice.percent(15)) {
            Code choice = Code.of(conditionalExpression(), values.condition(scope), values.read(scope), values.arithmetic(scope));
            return dice.percent(50) ? choice : Code.of("# + (#)", values.read(scope), choice);
        }
        return dice.percent(12) ? values.call(scope) : values.arithmetic(scope);
    }

    /** A value that has a line of its own, as the arm of a switch. */
    Code numberOnItsLine(Scope scope) {
        return number(scope).after(out.reach());
    }

    void note(Code number) {
        out.statement("Input.note(#)", number);
    }

    Variable declare(String type, Variable variable, Code value) {
        int line = out.line();
        out.statement("# = #", declarator(type, variable), value);
        if (variable.isAssignable) {
            out.log(declarator("int", Variable.assignable(variable.definition)) + " = " + line);
        }
        return variable;
    }

    /** A new variable, perhaps with two definitions. Test it only once, so that no compiler knows the outcome. */
    Variable subject(Scope scope, String type, String source) {
        if (dice.percent(60)) {
            return declare(type, Variable.fixed(newName("s"), out.line()), Code.of(source));
        }
        Variable subject = declare(type, Variable.assignable(newName("s")), Code.of(source));
        out.begin("if (#)", values.comparison(scope));
        assign(subject, "= #", Code.of(source));
        out.close();
        return subject;
    }

    /** Chooses what a closure that starts on the next line captures, which reads those variables. */
    Scope closure(Scope outer) {
        Scope inner = new Scope();
        inner.depth = outer.depth + 1;
        Variable captured = dice.pick(outer.capturable);
        out.log("Log.read(" + captured.readAt(out.line()) + ")");
        return inner.with(Variable.fixed(captured.name, Variable.ENTRY));
    }

    /** Starts by reading every variable, so that the closure does capture what {@link #closure} has chosen. */
    void closureBlock(Scope scope) {
        Code sum = Code.of("1");
        for (Variable variable : scope.variables) {
            sum = Code.of("# + #", values.read(variable), sum);
        }
        scope.with(declare("int", Variable.assignable(newName("v")), sum));
        block(scope);
    }

    /** An {@code if} whose first condition is given. */
    void conditional(Scope scope, Code condition) {
        out.begin("if (#)", condition);
        Scope then = scope.nested();
        block(then);
        if (dice.percent(25) && scope.mayReturn) {
            Code jump = jump(then);
            if (!jump.plain.startsWith("return")) {
                out.jump();
            }
            out.statement("#", jump);
        }
        if (dice.percent(25)) {
            out.reopen("else if (#)", values.condition(scope));
            block(scope.nested());
        }
        if (dice.percent(40)) {
            out.reopen("else");
            block(scope.nested());
        }
        out.close();
    }

    /** The block of a {@code try} whose header has been written, and its handlers. */
    void tryBlock(Scope outer, Scope inner, boolean needsHandler) {
        assign(dice.pick(inner.assignable()), "= Input.risky(#)", values.read(inner));
        block(inner);
        boolean catches = dice.percent(60);
        if (catches) {
            beginCatch(newName("e"));
            block(outer.nested());
        }
        if (dice.percent(30) || (needsHandler && !catches)) {
            out.reopen("finally");
            block(outer.withoutJumps());
        }
        out.close();
    }

    private void statement(Scope scope) {
        if (scope.depth >= MAX_DEPTH || out.line() >= lineLimit || dice.percent(25 + 15 * scope.depth)) {
            simple(scope);
        } else if (dice.percent(65)) {
            ownStatement(scope);
        } else {
            dice.runOne(() -> conditional(scope, values.condition(scope)), () -> loop(scope), () -> {
                out.open("try");
                tryBlock(scope, scope.nested(), true);
            });
        }
    }

    private void simple(Scope scope) {
        Variable target = dice.pick(scope.assignable());
        dice.runOne(
                () -> scope.with(declare("int", Variable.fixed(newName("c"), out.line()), number(scope))),
                () -> scope.with(declare("int", Variable.assignable(newName("v")), number(scope))),
                () -> assign(target, "= #", number(scope)),
                () -> assign(target, "+= #", number(scope).after("Log.read(" + target.readAt(out.line()) + ")")),
                () -> note(number(scope)),
                () -> {
                    if (scope.mayReturn) {
                        out.statement("if (#) #", values.comparison(scope), jump(scope));
                    } else {
                        note(number(scope));
                    }
                });
    }

    private void assign(Variable target, String template, Code value) {
        int line = out.line();
        out.statement("# #", target.name, Code.of(template, value));
        out.log(target.definition + " = " + line);
    }

    private void loop(Scope scope) {
        if (hasLoopJumps() && dice.percent(30)) {
            out.open("do");
            block(scope.loopBody());
            out.close(" while (#);", values.loopCondition(scope));
        } else {
            out.begin("while (#)", values.loopCondition(scope));
            body(scope.loopBody());
        }
    }

    private Code jump(Scope scope) {
        if (scope.isInLoop && hasLoopJumps() && dice.percent(75)) {
            return Code.of(dice.pick("break", "continue"));
        }
        return Code.of("return #", values.arithmetic(scope));
    }
}
