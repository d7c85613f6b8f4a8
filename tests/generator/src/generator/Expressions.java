package generator;

import java.util.List;

/** Expressions over one scope. Each can stand as an operand without further parentheses. */
final class Expressions {
    private static final int MAX_DEPTH = 2;

    private final Dice dice;
    private final Scope scope;
    private final int depth;

    Expressions(Dice dice, Scope scope) {
        this(dice, scope, 0);
    }

    private Expressions(Dice dice, Scope scope, int depth) {
        this.dice = dice;
        this.scope = scope;
        this.depth = depth;
    }

    String of(Type type) {
        if (depth >= MAX_DEPTH || dice.percent(20 + 20 * depth)) {
            return read(type);
        }
        Expressions operands = deeper();
        if (dice.percent(12)) {
            return "(" + operands.condition() + gap() + "? " + operands.of(type) + " : " + operands.of(type) + ")";
        }
        return operands.combineInto(type);
    }

    String integer() {
        return of(Type.INT);
    }

    String condition() {
        if (depth < MAX_DEPTH && dice.percent(35)) {
            Expressions operands = deeper();
            String joined = operands.condition() + gap() + dice.pick("&& ", "|| ") + operands.condition();
            return (dice.percent(15) ? "!(" : "(") + joined + ")";
        }
        return "(" + deeper().comparison() + ")";
    }

    String read(Type type) {
        List<Variable> variables = scope.readable(type);
        return variables.isEmpty() ? type.standIn : recent(variables);
    }

    /** There is always one, since the static field {@code level} is in every scope. */
    String assignableInteger() {
        return recent(scope.assignable(Type.INT));
    }

    /** May throw; which exception, and whether at all, depends on the values. */
    String hazard() {
        return dice.buildOne(
                () -> "check(" + integer() + ")",
                () -> "(" + integer() + dice.pick(" / ", " % ") + "(" + read(Type.INT) + " % 3))",
                () -> "(int) (" + read(Type.LONG) + " / (" + read(Type.INT) + " & 3))",
                () -> read(Type.ARRAY) + "[" + integer() + " & 3]",
                () -> read(Type.ARRAY) + ".length",
                () -> read(Type.STRING) + ".length()",
                () -> "((Integer) " + read(Type.OBJECT) + ").intValue()",
                () -> "(new int[" + read(Type.INT) + " % 4 - 1]).length",
                () -> "shared.count");
    }

    private String combineInto(Type type) {
        switch (type) {
            case INT:
                // An uncaught exception ends the call early, and leaves the rest of the method unexplored.
                return dice.percent(scope.insideTry() ? 35 : 4) ? hazard() : arithmetic();
            case LONG:
                return "(" + of(Type.LONG) + dice.pick(" * 31L + ", " - ", " ^ ") + integer() + ")";
            case DOUBLE:
                return "(" + of(Type.DOUBLE) + dice.pick(" / 2 + ", " * 0.5 - ") + integer() + ")";
            case BOOLEAN:
                return condition();
            case STRING:
                return dice.percent(70) ? "word(" + integer() + ")" : "(\"A\" + " + integer() + ")";
            case ARRAY:
                return dice.percent(50)
                        ? "table(" + integer() + ")"
                        : "(new int[] {" + integer() + ", " + integer() + ", " + literal() + "})";
            case OBJECT:
                return "((Object) " + of(dice.percent(60) ? Type.INT : Type.STRING) + ")";
            case COLOR:
                return "color(" + integer() + ")";
            default:
                throw new AssertionError(type);
        }
    }

    private String arithmetic() {
        return dice.buildOne(
                () -> "(" + integer() + dice.pick(" + ", " - ", " * ", " ^ ") + integer() + ")",
                () -> "(" + integer() + dice.pick(" + ", " - ", " * ", " % ") + literal() + ")",
                () -> "(" + assignableInteger() + dice.pick("++", "--") + ")",
                () -> "(" + dice.pick("++", "--") + assignableInteger() + ")",
                () -> "(int) " + of(dice.percent(50) ? Type.LONG : Type.DOUBLE),
                () -> "new Resource(" + condition() + " ? " + integer() + " : " + literal() + ").id",
                this::call);
    }

    String call() {
        if (scope.methods().isEmpty()) {
            return "note(" + integer() + ")";
        }
        return dice.pick(scope.methods()) + "(" + integer() + ", " + read(Type.STRING) + ", " + read(Type.ARRAY) + ")";
    }

    private String comparison() {
        return dice.buildOne(
                () -> integer() + relation() + integer(),
                () -> integer() + relation() + literal(),
                () -> "(" + integer() + " & 1) == 0",
                () -> "(" + assignableInteger() + " = " + integer() + ")" + relation() + literal(),
                () -> assignableInteger() + "-- > 0",
                () -> of(dice.percent(50) ? Type.LONG : Type.DOUBLE) + relation() + integer(),
                () -> read(dice.percent(50) ? Type.STRING : Type.ARRAY) + dice.pick(" == ", " != ") + "null",
                () -> dice.percent(50) ? read(Type.OBJECT) + " instanceof Integer" : read(Type.BOOLEAN),
                () -> "\"Aa\".equals(" + of(Type.STRING) + ")");
    }

    private String relation() {
        return dice.pick(" < ", " <= ", " > ", " >= ", " == ", " != ");
    }

    private String literal() {
        return String.valueOf(dice.between(1, 7));
    }

    /** Sometimes a line break, so that one expression has uses on several lines. */
    private String gap() {
        return dice.percent(15) ? "\n" : " ";
    }

    /** Favours the innermost variables, which would otherwise seldom be read. */
    private String recent(List<Variable> variables) {
        int last = variables.size() - 1;
        return variables.get(Math.max(dice.between(0, last), dice.between(0, last))).name;
    }

    private Expressions deeper() {
        return new Expressions(dice, scope, depth + 1);
    }
}
