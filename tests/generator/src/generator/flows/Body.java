package generator.flows;

import generator.Dice;
import generator.Source;
import java.util.List;

/** The statements of one method. */
final class Body {
    private static final int MAX_DEPTH = 2;

    private final Dice dice;
    private final Source out;
    private final List<Kind> kinds;
    private final Function function;
    private int names;

    Body(Dice dice, Source out, List<Kind> kinds, Function function) {
        this.dice = dice;
        this.out = out;
        this.kinds = kinds;
        this.function = function;
    }

    void write(Values values) {
        for (int i = 0; i < function.parameters.size(); i++) {
            values.add("p" + i, function.parameters.get(i));
        }
        // This ends every recursion.
        out.line("if (--fuel < 0) return " + values.leaf(function.result) + ";");
        for (int remaining = dice.between(2, 4); remaining > 0; remaining--) {
            statement(values, 0);
        }
        out.line("return " + values.of(function.result) + ";");
    }

    private void statement(Values values, int depth) {
        String variable = values.anyVariable();
        Kind kind = values.kindOf(variable);
        if (depth < MAX_DEPTH && dice.percent(45 - 20 * depth)) {
            dice.runOne(
                    () -> block("if (" + values.condition() + ")", values, depth),
                    () -> block("while (roll() < 2)", values, depth),
                    () -> handler(values, depth),
                    () -> handler(values, depth),
                    () -> closure(values));
            return;
        }
        dice.runOne(
                () -> declare(values, values),
                () -> out.line(variable + " = " + values.of(kind) + ";"),
                () -> out.line(kind.use.replace("#", variable) + ";"),
                () -> out.line(kind.use.replace("#", values.of(kind)) + ";"),
                () -> out.line("if (" + kind.test.replace("#", values.of(kind)) + ") note(1);"),
                () -> out.line("if (" + values.condition() + ") return " + values.of(function.result) + ";"),
                () -> out.line(function.dispatch == Function.Dispatch.STATIC
                        ? "risk();"
                        : kind.field() + " = " + values.of(kind) + ";"),
                () -> out.line(depth > 0 ? "risk();" : selection(values)));
    }

    /** The compiler parks the value in a temporary for these. */
    private String selection(Values values) {
        return dice.buildOne(
                () -> "switch (" + values.of(Kind.STRING) + ") { case \"a\": note(1); break; default: note(2); }",
                () -> "for (int each : flip() ? new int[1] : new int[0]) note(each);");
    }

    private String declare(Values values, Values visibleIn) {
        Kind kind = dice.pick(kinds);
        String name = "v" + names++;
        out.line(kind.keyword + " " + name + " = " + values.of(kind) + ";");
        visibleIn.add(name, kind);
        return name;
    }

    private void block(String header, Values values, int depth) {
        out.open(header);
        statements(values, depth);
        out.close();
    }

    private void statements(Values values, int depth) {
        Values inner = values.nested();
        for (int remaining = dice.between(1, 2); remaining > 0; remaining--) {
            statement(inner, depth + 1);
        }
    }

    private void handler(Values values, int depth) {
        out.open("try");
        String variable = values.anyVariable();
        out.line(variable + " = " + values.of(values.kindOf(variable)) + ";");
        out.line("risk();");
        statements(values, depth);
        out.reopen(dice.percent(75) ? "catch (RuntimeException e" + names++ + ")" : "finally");
        out.line(values.kindOf(variable).use.replace("#", variable) + ";");
        out.close();
    }

    /** A closure that does not run at once captures a new object, since ducat tells lambdas apart by their values. */
    private void closure(Values values) {
        Values captured = values.forClosure();
        String first = declare(values, captured);
        declare(values, captured);
        String task = "task" + names++;
        boolean runsLater = dice.percent(50);
        boolean isLambda = dice.percent(65);
        if (runsLater) {
            out.line("Object " + task + "Key = new Object();");
        }
        out.open("Runnable " + task + " = " + (isLambda ? "() ->" : "new Runnable() { public void run()"));
        if (runsLater) {
            out.line("Objects.requireNonNull(" + task + "Key);");
        }
        Kind kind = captured.kindOf(first);
        out.line("if (" + captured.condition() + ") " + kind.use.replace("#", first) + ";");
        out.line(kind.use.replace("#", captured.of(kind)) + ";");
        out.close(isLambda ? ";" : " };");
        if (runsLater) {
            statement(values, MAX_DEPTH);
        }
        out.line(dice.percent(30) ? "inThread(" + task + ");" : task + ".run();");
    }
}
