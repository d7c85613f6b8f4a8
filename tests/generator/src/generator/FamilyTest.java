package generator;

/** The test of a {@link Family}, which is not measured: random steps on a pool of objects. */
final class FamilyTest {
    private static final int OBJECTS = 3;
    private static final int STEPS = 40;

    private final String name;
    private final Dice dice;
    private final Source out;

    FamilyTest(String name, Dice dice, Source out) {
        this.name = name;
        this.dice = dice;
        this.out = out;
    }

    void write() {
        out.open("class " + name + "Test");
        out.line("interface Step { Object take() throws Exception; }");
        out.line("static final StringBuilder results = new StringBuilder(\"" + name + "\");");
        out.open("static String run()");
        out.line(name + "[] pool = {" + creation() + ", " + creation() + ", " + creation() + "};");
        for (int i = 0; i < STEPS; i++) {
            out.line("attempt(() -> " + (dice.percent(60) ? call() : interference()) + ");");
        }
        out.line("return results + \" \" + " + name + ".checksum;");
        out.close();
        writeHelpers();
        out.close();
    }

    private String creation() {
        return "new " + name + dice.pick("()", "(" + number() + ")", "(" + number() + ")", ".Child()");
    }

    private String call() {
        String arguments = "(" + number() + ", " + name + ".word(" + number() + "), " + name + ".table(" + number() + "))";
        return dice.buildOne(
                () -> object() + "." + dice.pick(Family.PUBLIC_METHODS) + arguments,
                () -> object() + "." + dice.pick(Family.PUBLIC_METHODS) + arguments,
                () -> object() + "." + dice.pick(Family.PUBLIC_METHODS) + arguments,
                () -> object() + ".new View().look" + arguments,
                () -> object() + dice.pick(".bump(", ".cell.swap(", ".later().applyAsInt(") + number() + ")",
                () -> object() + ".tally()");
    }

    private String interference() {
        return dice.buildOne(
                () -> object() + " = " + creation(),
                () -> object() + " = " + creation(),
                () -> "{ " + object() + ".link(" + object() + "); return null; }",
                () -> dice.pick(object() + ".count", object() + ".inherited", name + ".level") + " = " + number(),
                () -> "rewrite(" + object() + ", \"" + dice.pick("count", "secret", "total", "text", "level") + "\")",
                () -> object() + " = " + object() + ".copy()",
                () -> object() + " = reread(" + object() + ")");
    }

    /** {@code rewrite} stores the value that the field has, so that no comparison of values can notice it. */
    private void writeHelpers() {
        out.open("static void attempt(Step step)");
        out.line(name + ".fuel = 4;");
        out.open("try");
        out.line("Object result = step.take();");
        out.line("results.append(' ').append(result instanceof Integer ? result : \"-\");");
        out.reopen("catch (RuntimeException e)");
        out.line("results.append(' ').append(e.getClass().getSimpleName());");
        out.reopen("catch (Exception e)");
        out.line("throw new AssertionError(e);");
        out.close();
        out.close();
        out.open("static Object rewrite(Object object, String name) throws Exception");
        out.line("java.lang.reflect.Field field = " + name + ".class.getDeclaredField(name);");
        out.line("field.setAccessible(true);");
        out.line("field.set(object, field.get(object));");
        out.line("return null;");
        out.close();
        out.open("static " + name + " reread(Object object) throws Exception");
        out.line("ByteArrayOutputStream bytes = new ByteArrayOutputStream();");
        out.line("new ObjectOutputStream(bytes).writeObject(object);");
        out.line("results.append(' ').append(Arrays.hashCode(bytes.toByteArray()));");
        out.line("return (" + name + ") new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();");
        out.close();
    }

    private String object() {
        return "pool[" + dice.between(0, OBJECTS - 1) + "]";
    }

    private int number() {
        return dice.between(0, 9);
    }
}
