package generator.logging;

import generator.Dice;

/** Groovy 3 and later, with and without static types: its loops, truth, {@code switch}, {@code assert} and resources. */
final class GroovyGrammar extends Grammar {
    GroovyGrammar(Dice dice) {
        super(dice);
    }

    @Override
    String extension() {
        return "groovy";
    }

    @Override
    void program(Code packageName) {
        out.text("package #", packageName);
        out.text("import runtime.*");
        out.open("class Program");
        entry(scope -> {});
        out.text("@groovy.transform.CompileStatic");
        entry(scope -> {});
        out.close();
    }

    @Override
    String functionHeader() {
        return "static int #(int #, int #)";
    }

    @Override
    void ownStatement(Scope scope) {
        dice.runOne(
                () -> forIn(scope),
                () -> truth(scope),
                () -> elvis(scope),
                () -> switchOnNumber(scope),
                () -> resources(scope),
                () -> out.statement("assert ##", values.test("Input.mostly(#)", values.feed(scope)), dice.pick("", " : 'no'")));
    }

    private void forIn(Scope scope) {
        Variable element = Variable.fixed(newName("n"), out.line());
        Code numbers = Code.of(dice.pick("Input.numbers(#)", "Input.list(#)", "(0..<Input.few(#))"), values.read(scope));
        out.begin("for (int # in #)", element.name, values.each(numbers));
        body(scope.loopBody().with(element));
    }

    private void truth(Scope scope) {
        Variable word = subject(scope, "String", "Input.wordOrNull()");
        Code read = values.feedObject(word);
        conditional(scope, values.test("#", read.loggedAs("# != null", read)));
    }

    private void elvis(Scope scope) {
        Code word = values.present(values.readObject(subject(scope, "String", "Input.wordOrNull()")));
        note(Code.of("(# ?: 'none').length()", word));
    }

    /** Each case is a test. */
    private void switchOnNumber(Scope scope) {
        out.loose();
        out.begin("switch (Input.few(#))", values.read(scope));
        String earlierFailed = "Log.line(" + (out.line() - 1) + ")";
        for (String label : new String[] {"0", "1..2"}) {
            out.loose();
            String test = out.decision();
            out.text("case #:", label);
            out.log(earlierFailed + " + " + out.outcome(test, "true"));
            block(scope.withoutLoop());
            out.text("break");
            earlierFailed += " + " + out.outcome(test, "false");
        }
        out.text("default:");
        out.log(earlierFailed);
        body(scope.withoutLoop());
    }

    private void resources(Scope scope) {
        Variable resource = Variable.fixed(newName("r"), out.line());
        out.begin("try (Input.Resource # = Input.open(#))", resource.name, values.read(scope));
        note(Code.of("#.size()", values.readObject(resource)));
        tryBlock(scope, scope.nested(), false);
    }
}
