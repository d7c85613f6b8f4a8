package generator;

import java.util.ArrayList;
import java.util.List;

/** Dense, sparse, string and enum switches, with fall-through and a default anywhere or nowhere. */
final class Switches {
    private final Statements statements;
    private final Dice dice;
    private final Source out;

    Switches(Statements statements) {
        this.statements = statements;
        dice = statements.dice;
        out = statements.out;
    }

    void write(Scope scope) {
        Expressions values = statements.over(scope);
        dice.runOne(
                () -> write(scope, values.integer() + " & 3", "0", "1", "2"),
                () -> write(scope, values.integer() + " % 3 * 100", "-100", "0", "200"),
                // "Aa" and "BB" have the same hash code.
                () -> write(scope, values.of(Type.STRING), "\"Aa\"", "\"BB\"", "\"C\""),
                () -> write(scope, values.of(Type.COLOR), "RED", "GREEN", "BLUE"));
    }

    private void write(Scope scope, String selector, String... constants) {
        List<String> labels = labels(constants);
        out.open("switch (" + selector + ")");
        for (int i = 0; i < labels.size(); i++) {
            boolean isLast = i == labels.size() - 1;
            if (!isLast && dice.percent(25)) {
                out.line(labels.get(i));
            } else {
                group(scope.nested(), labels.get(i), isLast);
            }
        }
        out.close();
    }

    private List<String> labels(String... constants) {
        List<String> labels = new ArrayList<>();
        for (String constant : constants) {
            if (labels.isEmpty() || dice.percent(75)) {
                labels.add("case " + constant + ":");
            }
        }
        if (dice.percent(60)) {
            labels.add(dice.between(0, labels.size()), "default:");
        }
        return labels;
    }

    private void group(Scope body, String label, boolean isLast) {
        body.allowJump("break;");
        out.open(label);
        if (isLast) {
            statements.block(body);
        } else if (dice.percent(50)) {
            statements.block(body);
            out.line("break;");
        } else {
            statements.blockThatMayLeave(body);
        }
        out.close();
    }
}
