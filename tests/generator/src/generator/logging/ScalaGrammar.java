package generator.logging;

import generator.Dice;

/** Scala 2.13 and 3: {@code match}, {@code for} with patterns, {@code ==} and {@code NonFatal}. */
final class ScalaGrammar extends Grammar {
    ScalaGrammar(Dice dice) {
        super(dice);
    }

    @Override
    String extension() {
        return "scala";
    }

    @Override
    void program(Code packageName) {
        out.text("package #", packageName);
        out.text("import _root_.runtime.{Input, Log}");
        out.text("import scala.util.control.NonFatal");
        out.text("import support.Support._");
        out.open("object Program");
        entry(scope -> {});
        entry(scope -> {});
        out.close();
    }

    @Override
    String functionHeader() {
        return "def #(#: Int, #: Int): Int =";
    }

    @Override
    String declarator(String type, Variable variable) {
        return (variable.isAssignable ? "var " : "val ") + variable.name;
    }

    @Override
    void beginCatch(String name) {
        out.reopen("catch");
        out.text(dice.pick("case #: IllegalStateException =>", "case NonFatal(#) =>"), name);
    }

    @Override
    String conditionalExpression() {
        return "(if (#) # else #)";
    }

    @Override
    boolean hasLoopJumps() {
        return false;
    }

    @Override
    void ownStatement(Scope scope) {
        dice.runOne(() -> matchOnNumber(scope), () -> matchOnPatterns(scope), () -> equality(scope), () -> forLoop(scope));
    }

    private void matchOnNumber(Scope scope) {
        out.loose();
        String decision = out.decision();
        out.begin("Input.few(#) match", values.read(scope));
        out.belongsTo(out.line() - 1);
        for (String pattern : new String[] {"0", "1 | 2", "_"}) {
            out.text("case # =>", pattern);
            out.log(out.outcome(decision, "arm" + out.line()));
            block(scope.nested());
        }
        out.close();
    }

    private void matchOnPatterns(Scope scope) {
        String[] patterns;
        Code subject;
        if (dice.percent(50)) {
            subject = values.readObject(subject(scope, "Item", "item()"));
            patterns = new String[] {"Box(Tube)", "Letter(#) if", "Box(Letter(#))", "Tube", "_"};
        } else {
            Variable word = subject(scope, "String", "Input.wordOrNull()");
            subject = Code.of("(#, Input.few(#))", values.readObject(word), values.read(scope));
            patterns = new String[] {"(\"a\", #)", "(_, 0)", "(_, #) if", dice.pick("(_, #)", "_")};
        }
        out.uncounted();
        String decision = out.decision();
        out.begin("# match", subject);
        for (String pattern : patterns) {
            out.uncounted();
            out.tried();
            Variable part = Variable.fixed(newName("w"), out.line());
            Code guard = pattern.endsWith(" if") ? values.test(" Input.flip(#)", values.feed(part)) : Code.of("");
            out.text("case # # =>", pattern.replace("#", part.name), guard);
            out.log(out.outcome(decision, "arm" + out.line()));
            Scope arm = scope.nested();
            if (pattern.contains("#")) {
                note(values.read(part));
                arm.with(part);
            }
            block(arm);
        }
        out.close();
    }

    private void equality(Scope scope) {
        Variable word = subject(scope, "String", "Input.wordOrNull()");
        Code test = values.test("# # #", values.feedObject(word), dice.pick("==", "!="), dice.pick("\"a\"", "Input.wordOrNull()", "null"));
        conditional(scope, dice.percent(50) ? test : Code.of("# # #", test, dice.pick("&&", "||"), values.comparison(scope)));
    }

    /** The body is a function, and the loop is the library's. */
    private void forLoop(Scope scope) {
        Scope body = closure(scope);
        if (dice.percent(50)) {
            Variable element = Variable.fixed(newName("n"), Variable.ENTRY);
            out.begin("for (# <- 0 until Input.few(#))", element.name, values.read(scope));
            body.with(element);
        } else {
            Variable first = Variable.fixed(newName("n"), out.line());
            Variable second = Variable.fixed(newName("n"), out.line());
            out.begin("for ((#, #) <- pairs(#))", first.name, second.name, values.read(scope));
            body.with(first).with(second);
        }
        closureBlock(body);
        out.close();
    }
}
