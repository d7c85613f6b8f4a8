package generator.logging;

import generator.Dice;

/** Kotlin's {@code when}, safe calls and elvis. */
final class KotlinChoices {
    private final KotlinGrammar kotlin;
    private final Dice dice;
    private final Listing out;
    private final Expressions values;

    KotlinChoices(KotlinGrammar kotlin) {
        this.kotlin = kotlin;
        dice = kotlin.dice;
        out = kotlin.out;
        values = kotlin.values;
    }

    void when(Scope scope) {
        dice.runOne(
                () -> onConstants(scope, Code.of("Input.few(#)", values.read(scope)), "0", "1, 2", "else"),
                () -> onConstants(scope, values.readObject(kotlin.subject(scope, "Input.Size", "Input.size()")),
                        "Input.Size.SMALL", "Input.Size.MEDIUM", dice.pick("Input.Size.LARGE", "else")),
                () -> onOthers(scope, values.readObject(kotlin.subject(scope, "String?", "Input.wordOrNull()")),
                        "\"a\", \"b\"", "\"Aa\"", dice.pick("\"BB\"", "null"), "else"),
                () -> onOthers(scope, Code.of("Input.roll() + # % 2", values.read(scope)), "in 1..2", "3", "!in 4..6", "else"),
                () -> onTypes(scope),
                () -> withoutSubject(scope));
    }

    void nullable(Scope scope) {
        dice.runOne(() -> elvis(scope), () -> chain(scope), () -> let(scope), () -> {
            Variable word = kotlin.subject(scope, "String?", "Input.wordOrNull()");
            kotlin.conditional(scope, values.test("# #", values.feedObject(word), dice.pick("== null", "!= null", "== \"a\"", "!= \"a\"")));
        });
    }

    /** One decision, with an outcome for each arm. */
    private void onConstants(Scope scope, Code subject, String... labels) {
        out.loose();
        String decision = out.decision();
        out.begin("when (#)", subject);
        for (String label : labels) {
            arm(scope, Code.of(label), out.outcome(decision, "arm" + out.line()));
        }
        out.close();
    }

    /** A compiler may make one decision of these, or several. */
    private void onOthers(Scope scope, Code subject, String... labels) {
        out.uncounted();
        String decision = out.decision();
        out.begin("when (#)", subject);
        for (String label : labels) {
            out.uncounted();
            if (!label.equals("else")) {
                out.tried();
            }
            arm(scope, Code.of(label), out.outcome(decision, "arm" + out.line()));
        }
        out.close();
    }

    /** Each arm is a test, but for the last, which is all that is left. */
    private void onTypes(Scope scope) {
        Variable item = kotlin.subject(scope, "Item", "item()");
        out.loose();
        out.begin("when (#)", values.readObject(item));
        String earlierFailed = "0";
        for (String type : new String[] {"Letter", "Tube"}) {
            out.loose();
            out.tried();
            String test = out.decision();
            arm(scope, Code.of("is " + type), earlierFailed + " + " + out.outcome(test, "true"));
            earlierFailed += " + " + out.outcome(test, "false");
        }
        arm(scope, Code.of("is Box"), earlierFailed);
        out.close();
    }

    private void withoutSubject(Scope scope) {
        Variable result = Variable.fixed(kotlin.newName("c"), out.line());
        out.open("val # = when", result.name);
        for (int arms = dice.between(1, 2); arms > 0; arms--) {
            out.text("# -> #", values.condition(scope), kotlin.number(scope));
        }
        out.text("else -> #", kotlin.numberOnItsLine(scope));
        out.close();
        kotlin.note(values.read(result));
        scope.with(result);
    }

    private void arm(Scope scope, Code label, String onEntry) {
        if (dice.percent(60)) {
            out.text("# -> Input.note(#)", label, kotlin.numberOnItsLine(scope).after(onEntry));
        } else {
            out.open("# ->", label);
            out.log(onEntry);
            kotlin.body(scope.nested());
        }
    }

    private void elvis(Scope scope) {
        Variable word = kotlin.subject(scope, "String?", "Input.wordOrNull()");
        Code subject = values.present(values.readObject(word));
        Code otherwise = Code.of(scope.mayReturn && dice.percent(30) ? "return #" : "#", values.arithmetic(scope));
        declare(scope, Code.of("#?.length ?: #", subject, otherwise));
    }

    /** Each safe call is a decision. A name is never null itself, so it is absent when an earlier link is. */
    private void chain(Scope scope) {
        Code first = values.present(values.readObject(kotlin.subject(scope, "Link?", "link()")));
        Code second = Code.of("#?.next", first).loggedAs("#?.let { # }", first, values.present(Code.of("it.next")));
        declare(scope, Code.of("#?.length ?: #", values.present(Code.of("#?.name", second)), values.read(scope)));
    }

    private void let(Scope scope) {
        Variable word = kotlin.subject(scope, "String?", "Input.wordOrNull()");
        Variable present = Variable.fixed(kotlin.newName("w"), out.line());
        out.beginLambda(present.name + " ->", "#?.let", values.present(values.readObject(word)));
        Scope body = scope.withoutLoop();
        kotlin.block(body);
        kotlin.note(Code.of("#.length", values.readObject(present)));
        out.close();
    }

    private void declare(Scope scope, Code value) {
        scope.with(kotlin.declare("int", Variable.fixed(kotlin.newName("c"), out.line()), value));
    }
}
