package generator.flows;

import generator.Dice;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** The variables at one place in a method, and expressions over them. Each can stand as an operand. */
final class Values {
    private static final int MAX_DEPTH = 2;
    private static final boolean IS_MODERN = !System.getProperty("java.specification.version").matches("1\\..*|9|1[0-3]");

    private final Dice dice;
    private final List<Function> functions;
    private final Map<String, Kind> variables = new LinkedHashMap<>();
    private final boolean hasThis;

    Values(Dice dice, List<Function> functions, boolean hasThis) {
        this.dice = dice;
        this.functions = functions;
        this.hasThis = hasThis;
    }

    Values nested() {
        Values inner = forClosure();
        inner.variables.putAll(variables);
        return inner;
    }

    /** It starts with no variables. */
    Values forClosure() {
        return new Values(dice, functions, hasThis);
    }

    void add(String name, Kind kind) {
        variables.put(name, kind);
    }

    Kind kindOf(String variable) {
        return variables.get(variable);
    }

    String anyVariable() {
        return dice.pick(new ArrayList<>(variables.keySet()));
    }

    String of(Kind kind) {
        return of(kind, 0);
    }

    String condition() {
        String variable = anyVariable();
        return dice.percent(55) ? "flip()" : kindOf(variable).test.replace("#", variable);
    }

    String leaf(Kind kind) {
        List<String> names = new ArrayList<>(variables.keySet());
        names.removeIf(name -> variables.get(name) != kind);
        if (!names.isEmpty() && dice.percent(65)) {
            return dice.pick(names);
        }
        return dice.buildOne(() -> dice.pick(kind.constants), () -> kind.fresh, () -> hasThis ? kind.field() : kind.fresh);
    }

    private String of(Kind kind, int depth) {
        if (depth == MAX_DEPTH || dice.percent(25 + 35 * depth)) {
            return leaf(kind);
        }
        return dice.buildOne(
                () -> call(kind, depth + 1),
                () -> call(kind, depth + 1),
                () -> call(kind, depth + 1),
                () -> "(" + condition() + " ? " + of(kind, depth + 1) + " : " + of(kind, depth + 1) + ")",
                () -> IS_MODERN ? switchExpression(kind, depth + 1) : leaf(kind),
                () -> withDefault(kind, depth + 1),
                () -> converted(kind, depth + 1));
    }

    private String call(Kind kind, int depth) {
        List<Function> callees = new ArrayList<>(functions);
        callees.removeIf(function -> function.result != kind);
        if (callees.isEmpty() || dice.percent(15)) {
            String unboxing = kind.isPrimitive() ? "." + kind.keyword + "Value()" : "";
            return "pick(" + boxed(kind, depth) + ", " + boxed(kind, depth) + ")" + unboxing;
        }
        Function callee = dice.pick(callees);
        String receiver = callee.dispatch == Function.Dispatch.INTERFACE ? "service()."
                : callee.dispatch == Function.Dispatch.STATIC || hasThis && dice.percent(50) ? "" : "other().";
        StringJoiner arguments = new StringJoiner(", ", receiver + callee.name + "(", ")");
        callee.parameters.forEach(parameter -> arguments.add(of(parameter, depth)));
        return arguments.toString();
    }

    private String switchExpression(Kind kind, int depth) {
        return "((" + kind.keyword + ") switch (roll()) { case 0 -> " + of(kind, depth) + "; case 1, 2 -> " + of(kind, depth)
                + "; default -> " + of(kind, depth) + "; })";
    }

    private String withDefault(Kind kind, int depth) {
        String first = boxed(kind, depth);
        String second = boxed(kind, depth);
        return "((" + kind.keyword + ") " + dice.buildOne(
                () -> "Optional.ofNullable(flip() ? null : " + first + ").orElse(" + second + ")",
                () -> "Collections.singletonMap(1, " + first + ").getOrDefault(roll(), " + second + ")",
                () -> IS_MODERN ? "Objects.requireNonNullElse(flip() ? null : " + first + ", " + second + ")" : first) + ")";
    }

    private String converted(Kind kind, int depth) {
        if (kind == Kind.STRING) {
            return "((String) (Object) " + of(kind, depth) + ")";
        }
        return "((" + kind.keyword + ") " + of(kind == Kind.INT ? Kind.BOXED : Kind.INT, depth) + ")";
    }

    private String boxed(Kind kind, int depth) {
        return "(" + kind.boxed + ") (" + of(kind, depth) + ")";
    }
}
