package generator.logging;

import generator.Dice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Type patterns, and from Java 21 on also switches over patterns, with guards and records. */
final class JavaPatterns {
    private final JavaGrammar java;
    private final int release;
    private final Dice dice;
    private final Listing out;
    private final Expressions values;

    JavaPatterns(JavaGrammar java, int release) {
        this.java = java;
        this.release = release;
        dice = java.dice;
        out = java.out;
        values = java.values;
    }

    void write(Scope scope) {
        Variable item = java.subject(scope, "Item", "item()");
        if (release < 21) {
            typeTest(scope, item);
        } else {
            dice.runOne(
                    () -> typeTest(scope, item),
                    () -> recordTest(scope, item),
                    () -> switchOnTypes(scope, item),
                    () -> switchOnRecords(scope, item),
                    () -> switchOnRecords(scope, item));
        }
    }

    private void typeTest(Scope scope, Variable item) {
        Variable letter = Variable.fixed(java.newName("l"), out.line());
        if (scope.mayReturn && dice.percent(30)) {
            out.statement("if (#) return #", doesNotMatch(item, "Letter " + letter.name), values.read(scope));
            java.note(Code.of("#.weight()", values.readObject(letter)));
            return;
        }
        Code test = matches(item, "Letter " + letter.name);
        if (dice.percent(50)) {
            test = Code.of("# && #", test, values.test("Input.flip(#.weight())", values.feedObject(letter)));
        }
        out.begin("if (#)", test);
        java.note(Code.of("#.weight()", values.readObject(letter)));
        java.body(scope.nested());
    }

    /** The twin cannot pass a pattern through a call, since its variables would go out of scope. So it tests twice. */
    private Code matches(Variable item, String pattern) {
        Code test = values.test("# instanceof #", values.feedObject(item), pattern.split("[ (]")[0]);
        return Code.of("# instanceof #", item.name, pattern).loggedAs("# && # instanceof #", test, item.name, pattern);
    }

    private Code doesNotMatch(Variable item, String pattern) {
        Code test = values.test("!(# instanceof #)", values.feedObject(item), pattern.split(" ")[0]);
        return Code.of("!(# instanceof #)", item.name, pattern).loggedAs("# || !(# instanceof #)", test, item.name, pattern);
    }

    private void recordTest(Scope scope, Variable item) {
        Variable weight = Variable.fixed(java.newName("w"), out.line());
        String pattern = "Letter(int " + weight.name + ")";
        if (dice.percent(50)) {
            out.uncounted();
            pattern = "Box(" + pattern + ")";
        }
        out.begin("if (#)", matches(item, pattern));
        java.body(scope.nested().with(weight));
    }

    private void switchOnTypes(Scope scope, Variable item) {
        out.loose();
        String decision = out.decision();
        Variable result = java.beginSwitchExpression(values.readObject(item));
        if (dice.percent(60)) {
            // The case is chosen by its type, whatever its guard then says.
            Variable letter = Variable.fixed(java.newName("l"), out.line());
            Code guard = values.test("Input.flip(#.weight())", values.feedObject(letter));
            String chosen = out.outcome(decision, "guarded");
            guard = guard.loggedAs("# == 0 && #", chosen, guard);
            java.arm(scope.withoutJumps(), Code.of("case Letter # when #", letter.name, guard), chosen);
        }
        List<String> labels = new ArrayList<>(Arrays.asList("case Letter " + unnamed()));
        if (release >= 22 && dice.percent(50)) {
            labels.add("case Tube _, Box _");
        } else {
            labels.add("case Tube " + unnamed());
            labels.add(dice.pick("case Box " + unnamed(), "case Item " + unnamed(), "default"));
        }
        for (String label : labels) {
            java.arm(scope.withoutJumps(), Code.of(label), out.outcome(decision, "arm" + out.line()));
        }
        java.endSwitchExpression(scope, result);
    }

    /** Every kind of item and of box gets a case, in any order. So neighbours may or may not be of one record. */
    private void switchOnRecords(Scope scope, Variable item) {
        out.uncounted();
        String decision = out.decision();
        Variable result = java.beginSwitchExpression(values.readObject(item));
        List<String> patterns = new ArrayList<>(Arrays.asList(
                "Letter(int #)", "Tube(var #)", "Box(Letter(int #))", "Box(Tube(int #))", "Box(Box " + unnamed() + ")"));
        // Were all the boxes named, only a component that is null could fail their last case and reach the default.
        boolean leavesOneOut = dice.percent(30);
        if (leavesOneOut) {
            patterns.remove(dice.between(2, 4));
        }
        while (!patterns.isEmpty()) {
            String pattern = patterns.remove(dice.between(0, patterns.size() - 1));
            if (pattern.contains("#") && dice.percent(25)) {
                recordCase(scope, decision, pattern, " when #");
            }
            recordCase(scope, decision, pattern, "");
        }
        if (leavesOneOut) {
            java.arm(scope.withoutJumps(), Code.of("default"), out.outcome(decision, "default"));
        }
        java.endSwitchExpression(scope, result);
    }

    private void recordCase(Scope scope, String decision, String pattern, String guard) {
        out.uncounted();
        if (pattern.startsWith("Box")) {
            out.tried();
        }
        Scope arm = scope.withoutJumps();
        Variable component = Variable.fixed(java.newName("w"), out.line());
        if (pattern.contains("#")) {
            arm.with(component);
        }
        Code label = Code.of("case " + pattern.replace("#", component.name));
        if (!guard.isEmpty()) {
            label = Code.of("#" + guard, label, values.test("Input.flip(#)", values.feed(component)));
        }
        java.arm(arm, label, out.outcome(decision, "arm" + out.line()));
    }

    private String unnamed() {
        return release >= 22 ? "_" : java.newName("u");
    }
}
