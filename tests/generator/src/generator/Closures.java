package generator;

import java.util.Arrays;

/** Lambdas and anonymous classes that capture a value and are called at once. */
final class Closures {
    private final Statements statements;
    private final Dice dice;
    private final Source out;

    Closures(Statements statements) {
        this.statements = statements;
        dice = statements.dice;
        out = statements.out;
    }

    void write(Scope scope) {
        Type type = dice.pick(Arrays.asList(Type.INT, Type.LONG, Type.DOUBLE));
        String value = statements.over(scope).of(type);
        String captured = scope.declare(type, Variable.Role.EFFECTIVELY_FINAL);
        out.line(type.keyword + " " + captured + " = " + value + ";");

        String function = scope.newName("f");
        String declaration = "IntUnaryOperator " + function + " = ";
        Scope body = scope.closureBody();
        String parameter = body.declare(Type.INT, Variable.Role.LOCAL);
        if (dice.percent(55)) {
            out.open(declaration + parameter + " ->");
            writeBody(body, captured);
        } else {
            out.open(declaration + "new IntUnaryOperator()");
            String initialValue = "(int) " + captured;
            out.line("int " + body.declare(Type.INT, Variable.Role.FIELD) + " = " + initialValue + ";");
            out.open("public int applyAsInt(int " + parameter + ")");
            writeBody(body, captured);
            out.close();
        }
        out.close(";");

        Expressions values = statements.over(scope);
        out.line(values.assignableInteger() + " = " + function + ".applyAsInt(" + values.integer() + ");");
    }

    private void writeBody(Scope body, String captured) {
        statements.block(body);
        out.line("return (int) " + captured + " + " + statements.over(body).integer() + ";");
    }
}
