package generator;

/** The statements that compile to exception handlers. */
final class Handlers {
    private final Statements statements;
    private final Dice dice;
    private final Source out;

    Handlers(Statements statements) {
        this.statements = statements;
        dice = statements.dice;
        out = statements.out;
    }

    void write(Scope scope) {
        dice.runOne(
                () -> tryCatch(scope),
                () -> tryCatch(scope),
                () -> tryFinally(scope),
                () -> tryWithResources(scope),
                () -> synchronizedBlock(scope));
    }

    private void tryCatch(Scope scope) {
        out.open("try");
        Scope body = scope.tryBody();
        failBetweenDefinitions(body);
        statements.blockThatMayLeave(body);
        if (dice.percent(35)) {
            Scope narrow = openCatch(scope, dice.pick(
                    "ArithmeticException | NullPointerException",
                    "IllegalStateException",
                    "IndexOutOfBoundsException | ClassCastException | NegativeArraySizeException"));
            statements.blockThatMayLeave(narrow);
        }
        statements.block(openCatch(scope, "RuntimeException"));
        if (dice.percent(35)) {
            finallyClause(scope);
        }
        out.close();
    }

    private void tryFinally(Scope scope) {
        out.open("try");
        Scope body = scope.nested();
        statements.block(body);
        statements.guardedJump(body);
        statements.block(body);
        finallyClause(scope);
        out.close();
    }

    private void tryWithResources(Scope scope) {
        boolean catches = dice.percent(70);
        Scope body = catches ? scope.tryBody() : scope.nested();
        String first = body.newName("r");
        String resources = resource(body, first) + (dice.percent(30) ? "; " + resource(body, body.newName("r")) : "");
        out.open("try (" + resources + ")");
        // The body is never empty: without a handler, the generated close() looks like a written one.
        out.line(dice.percent(15) ? first + ".close();" : "note(" + first + " == null ? 0 : " + first + ".id);");
        if (catches) {
            statements.blockThatMayLeave(body);
            statements.block(openCatch(scope, "RuntimeException"));
        } else {
            statements.block(body);
        }
        out.close();
    }

    private String resource(Scope scope, String name) {
        Expressions values = statements.over(scope);
        // javac leaves out the null test for a plain `new`.
        String orNull = dice.percent(40) ? values.condition() + " ? null : " : "";
        return "Resource " + name + " = " + orNull + "new Resource(" + values.integer() + ")";
    }

    private void synchronizedBlock(Scope scope) {
        String lock = dice.percent(50) ? "Resource.class" : statements.over(scope).read(Type.ARRAY);
        out.open("synchronized (" + lock + ")");
        statements.block(scope.nested());
        out.close();
    }

    /** Which definition the handler sees then depends on whether the middle step threw. */
    private void failBetweenDefinitions(Scope body) {
        Expressions values = statements.over(body);
        String target = values.assignableInteger();
        out.line(target + " = " + values.integer() + ";");
        out.line(target + " += " + values.hazard() + ";");
    }

    private Scope openCatch(Scope scope, String types) {
        Scope handler = scope.nested();
        String exception = handler.newName("e");
        out.reopen("catch (" + types + " " + exception + ")");
        out.line("note(" + statements.over(handler).read(Type.INT) + " + fingerprint(" + exception + "));");
        return handler;
    }

    private void finallyClause(Scope scope) {
        out.reopen("finally");
        statements.block(scope.nested());
    }
}
