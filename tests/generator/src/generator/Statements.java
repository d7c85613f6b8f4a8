package generator;

import java.util.Arrays;

/** Blocks, and the choice of what goes into them. */
final class Statements {
    private static final int MAX_DEPTH = 4;

    final Dice dice;
    final Source out;
    private final int lineLimit;

    /** Past the line limit nothing nests any further. */
    Statements(Dice dice, Source out, int lineLimit) {
        this.dice = dice;
        this.out = out;
        this.lineLimit = lineLimit;
    }

    Expressions over(Scope scope) {
        return new Expressions(dice, scope);
    }

    void fill(Scope scope) {
        while (out.lineCount() < lineLimit) {
            statement(scope);
        }
    }

    /** Can always complete normally. */
    void block(Scope scope) {
        for (int remaining = dice.between(1, 2); remaining > 0; remaining--) {
            statement(scope);
        }
    }

    /** Only for a place where another path keeps the following code reachable. */
    void blockThatMayLeave(Scope scope) {
        block(scope);
        if (dice.percent(30)) {
            out.line(jump(scope));
        }
    }

    void declaration(Scope scope) {
        Type type = dice.percent(35) ? Type.INT : dice.pick(Arrays.asList(Type.values()));
        if (dice.percent(15)) {
            String condition = over(scope).condition();
            String first = over(scope).of(type);
            String second = over(scope).of(type);
            String name = scope.declare(type, Variable.Role.LOCAL);
            out.line(type.keyword + " " + name + ";");
            out.line("if (" + condition + ") " + name + " = " + first + "; else " + name + " = " + second + ";");
        } else {
            String value = over(scope).of(type);
            out.line(type.keyword + " " + scope.declare(type, Variable.Role.LOCAL) + " = " + value + ";");
        }
    }

    void guardedJump(Scope scope) {
        out.line("if (" + over(scope).condition() + ") " + jump(scope));
    }

    private void statement(Scope scope) {
        if (scope.depth() < MAX_DEPTH && out.lineCount() < lineLimit && dice.percent(75 - 12 * scope.depth())) {
            compound(scope);
        } else {
            simple(scope);
        }
    }

    private void compound(Scope scope) {
        dice.runOne(
                () -> conditional(scope),
                () -> new Loops(this).write(scope),
                () -> new Loops(this).write(scope),
                () -> new Switches(this).write(scope),
                () -> new Handlers(this).write(scope),
                () -> new Handlers(this).write(scope),
                () -> new Closures(this).write(scope));
    }

    private void simple(Scope scope) {
        Expressions expressions = over(scope);
        dice.runOne(
                () -> declaration(scope),
                () -> assignment(scope),
                () -> assignment(scope),
                () -> out.line(expressions.assignableInteger() + dice.pick("++;", "--;", " += 2;", " -= 300;")),
                () -> out.line("note(" + expressions.integer() + ");"),
                () -> guardedJump(scope),
                () -> sideEffect(scope));
    }

    private void assignment(Scope scope) {
        Variable target = dice.pick(scope.assignable());
        boolean isNumber = target.type == Type.INT || target.type == Type.LONG || target.type == Type.DOUBLE;
        String operator = isNumber ? dice.pick(" = ", " = ", " += ", " -= ") : " = ";
        out.line(target.name + operator + over(scope).of(target.type) + ";");
    }

    /** Inside a try, a write that may fail before or after it has happened. */
    private void sideEffect(Scope scope) {
        Expressions values = over(scope);
        if (!scope.insideTry()) {
            out.line(values.assignableInteger() + " ^= " + values.integer() + ";");
            return;
        }
        out.line(dice.buildOne(
                () -> values.read(Type.ARRAY) + "[" + values.integer() + " & 3] = " + values.integer() + ";",
                () -> "shared.count += " + values.integer() + ";",
                () -> values.assignableInteger() + " = " + values.hazard() + ";"));
    }

    private void conditional(Scope scope) {
        out.open("if (" + over(scope).condition() + ")");
        blockThatMayLeave(scope.nested());
        if (dice.percent(50)) {
            out.reopen("else");
            block(scope.nested());
        }
        out.close();
    }

    private String jump(Scope scope) {
        if (!scope.jumps().isEmpty() && dice.percent(75)) {
            return dice.pick(scope.jumps());
        }
        if (dice.percent(scope.insideTry() ? 50 : 10)) {
            return "throw new IllegalArgumentException();";
        }
        return "return " + over(scope).integer() + ";";
    }
}
