package generator;

/** Loops of at most four rounds. */
final class Loops {
    private final Statements statements;
    private final Dice dice;
    private final Source out;

    Loops(Statements statements) {
        this.statements = statements;
        dice = statements.dice;
        out = statements.out;
    }

    void write(Scope scope) {
        dice.runOne(() -> counted(scope), () -> countdown(scope), () -> doWhile(scope), () -> forEach(scope));
    }

    private void counted(Scope scope) {
        Scope body = scope.nested();
        String counter = body.declare(Type.INT, Variable.Role.LOOP_COUNTER);
        String test = counter + " < " + dice.between(2, 4) + furtherTest(body);
        open(body, "for (int " + counter + " = 0; " + test + "; " + counter + "++)");
        statements.block(body);
        out.close();
    }

    private void countdown(Scope scope) {
        String start = statements.over(scope).integer();
        String counter = scope.declare(Type.INT, Variable.Role.LOOP_COUNTER);
        out.line("int " + counter + " = " + start + " & 3;");
        Scope body = scope.nested();
        open(body, "while (" + counter + "-- > 0" + furtherTest(scope) + ")");
        statements.block(body);
        out.close();
    }

    private void doWhile(Scope scope) {
        String counter = scope.declare(Type.INT, Variable.Role.LOOP_COUNTER);
        out.line("int " + counter + " = 0;");
        Scope body = scope.nested();
        open(body, "do");
        statements.block(body);
        out.close(" while (++" + counter + " < 3" + furtherTest(scope) + ");");
    }

    private void forEach(Scope scope) {
        Expressions values = statements.over(scope);
        String elements = dice.percent(50)
                ? values.of(Type.ARRAY)
                : "Arrays.<Integer>asList(" + values.integer() + ", " + values.integer() + ")";
        Scope body = scope.nested();
        open(body, "for (int " + body.declare(Type.INT, Variable.Role.LOCAL) + " : " + elements + ")");
        statements.blockThatMayLeave(body);
        out.close();
    }

    private void open(Scope body, String header) {
        body.allowJump("break;");
        body.allowJump("continue;");
        if (dice.percent(50)) {
            String label = body.newName("loop");
            body.allowJump("break " + label + ";");
            body.allowJump("continue " + label + ";");
            out.open(label + ": " + header);
        } else {
            out.open(header);
        }
    }

    private String furtherTest(Scope scope) {
        return dice.percent(25) ? " && " + statements.over(scope).condition() : "";
    }
}
