package generator;

/**
 * A program for context scope, with its test. Method {@code mN} calls only those with lower numbers, directly, through
 * the JDK or on another thread. The only recursion is that of {@code ping} and {@code pong}.
 */
final class Layers {
    private static final int LAYERS = 4;
    private static final int RECURSIVE_LAYER = 2;
    private static final int STEPS = 20;

    private final String name;
    private final Dice dice;
    private final Source out = new Source();

    private Layers(String name, Dice dice) {
        this.name = name;
        this.dice = dice;
    }

    static Source generate(String name, long seed) {
        return new Layers(name, new Dice(seed)).write();
    }

    private Source write() {
        out.line("package gen;");
        out.open("public class " + name);
        out.line("static " + name + " shared = new " + name + "(1);");
        out.line(dice.pick("", "private ", "volatile ") + "int a;");
        out.line(dice.pick("", "private ") + "long b" + dice.pick(";", " = 2;"));
        out.line(name + " next" + dice.pick(";", " = this;"));
        out.open("public " + name + "()");
        out.line("this(2);");
        out.close();
        out.open("public " + name + "(int start)");
        out.line("a = start;");
        out.line("if (start % 7 == 6) throw new IllegalArgumentException();");
        out.close();
        for (int layer = 0; layer < LAYERS; layer++) {
            writeMethod("public int m" + layer, layer, null);
        }
        writeMethod("int ping", RECURSIVE_LAYER, "pong");
        writeMethod("int pong", RECURSIVE_LAYER, "ping");
        writeThreads();
        out.open("public static class Sub extends " + name);
        out.open("public Sub(int start)");
        out.line("super(start + 1);");
        out.line("next = shared;");
        out.close();
        writeMethod("@Override public int m1", 1, null);
        out.close();
        out.close();
        writeTest();
        return out;
    }

    private void writeMethod(String header, int layer, String partner) {
        out.open(header + "(" + name + " other, int n)");
        out.line(name + " x = this;");
        for (int count = dice.between(3, 4); count > 0; count--) {
            writeStatement(layer);
        }
        if (partner != null) {
            out.line("if (fuel-- > 0) n += x." + partner + "(other, n + 1);");
        }
        out.line("return n + " + object() + ".a;");
        out.close();
    }

    private void writeStatement(int layer) {
        dice.runOne(
                () -> out.line(access()),
                () -> out.line(layer == 0 ? access() : call(layer)),
                () -> out.line("if (n % 2 == 0) " + (layer == 0 ? access() : call(layer))),
                () -> out.line("for (int i = 0; i < 2; i++) " + access()),
                () -> out.line("x = " + creation("n") + ";"),
                () -> {
                    out.open("try");
                    out.line(layer == 0 ? "x = " + creation("n") + ";" : call(layer));
                    out.line("if (n % 3 == 0) throw new IllegalStateException();");
                    out.reopen("catch (RuntimeException e)");
                    out.line(access());
                    out.close();
                });
    }

    private String access() {
        return dice.buildOne(
                () -> object() + ".a = n;",
                () -> object() + ".b += n;",
                () -> "n += " + object() + ".a;",
                () -> object() + ".next = " + object() + ";",
                () -> "x = " + object() + ".next == null ? x : x.next;",
                () -> dice.pick("shared = x;", "x = shared;"),
                () -> "if (n % 5 == 0) throw new IllegalStateException();");
    }

    private String call(int layer) {
        String callee = "m" + dice.between(0, layer - 1);
        return dice.buildOne(
                () -> "n += " + object() + "." + callee + "(" + object() + ", n);",
                () -> "n += " + object() + "." + (layer > RECURSIVE_LAYER ? "ping" : callee) + "(" + object() + ", n);",
                () -> "java.util.Arrays.asList(x, other).forEach(it -> it." + callee + "(other, 3));",
                () -> "elsewhere(() -> other." + callee + "(this, 4));");
    }

    private void writeThreads() {
        out.line("static int fuel;");
        out.open("static void elsewhere(Runnable task)");
        out.line("Thread thread = new Thread(task);");
        out.line("thread.setUncaughtExceptionHandler((ended, e) -> fuel--);");
        out.line("thread.start();");
        out.line("try { thread.join(); } catch (InterruptedException e) { throw new AssertionError(e); }");
        out.close();
    }

    private void writeTest() {
        out.open("class " + name + "Test");
        out.open("static String run()");
        out.line("StringBuilder results = new StringBuilder();");
        out.line(name + " x = new " + name + "(), other = new " + name + ".Sub(0);");
        for (int step = 0; step < STEPS; step++) {
            String number = String.valueOf(dice.between(0, 13));
            String action = dice.percent(25)
                    ? dice.pick("x", "other") + " = " + creation(number)
                    : "results.append(" + dice.pick("x", "other") + ".m" + dice.between(1, LAYERS - 1) + "("
                            + dice.pick("x", "other") + ", " + number + "))";
            out.line(name + ".fuel = 5;");
            out.line("try { " + action + "; } catch (RuntimeException e) { results.append('!'); }");
        }
        out.line("return results.toString();");
        out.close();
        out.close();
    }

    private String creation(String number) {
        return "new " + name + dice.pick("()", "(" + number + ")", ".Sub(" + number + ")");
    }

    /** As the outer class, since a subclass does not inherit private fields. */
    private String object() {
        return dice.pick("((" + name + ") this)", "other", "x", "x");
    }
}
