package generator.flows;

import generator.Dice;
import generator.Source;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** A class with an interface and a subclass, and in the same file the test that runs them. */
public final class FlowProgram {
    private static final int ROUNDS = 25;
    private static final int CALLS_IN_ROUND = 12;

    private final String name;
    private final long seed;
    private final Dice dice;
    private final Source out = new Source();
    private final List<Kind> kinds = new ArrayList<>();
    private final List<Function> functions = new ArrayList<>();

    private FlowProgram(String name, long seed) {
        this.name = name;
        this.seed = seed;
        dice = new Dice(seed);
        // With few types, most values find a way into another method.
        kinds.add(dice.pick(Arrays.asList(Kind.values())));
        kinds.add(dice.pick(Arrays.asList(Kind.values())));
        for (Function.Dispatch dispatch : Function.Dispatch.values()) {
            functions.add(new Function("f" + functions.size(), dispatch, kinds, dice));
        }
    }

    public static Source generate(String name, long seed) {
        FlowProgram program = new FlowProgram(name, seed);
        program.out.line("package gen;");
        program.out.line("import java.lang.reflect.*;");
        program.out.line("import java.util.*;");
        program.writeClass();
        program.writeTest();
        return program.out;
    }

    private void writeClass() {
        out.open("interface " + name + "Service");
        functions.stream().filter(function -> function.dispatch == Function.Dispatch.INTERFACE)
                .forEach(function -> out.line(function.header() + ";"));
        out.close();
        out.open("public class " + name + " implements " + name + "Service");
        for (Kind kind : Kind.values()) {
            out.line(kind.keyword + " " + kind.field() + " = " + kind.constants[0] + ";");
        }
        functions.forEach(function -> writeMethod(function, functions));
        out.open("static class Sub extends " + name);
        // The subclass does not inherit the private method.
        List<Function> inherited = new ArrayList<>(functions);
        inherited.removeIf(function -> function.dispatch == Function.Dispatch.PRIVATE);
        functions.stream().filter(function -> function.canBeOverridden() && dice.percent(60))
                .forEach(function -> writeMethod(function, inherited));
        out.close();
        writeHelpers();
        out.close();
    }

    private void writeMethod(Function function, List<Function> callees) {
        String modifier = function.canBeOverridden() ? "public" : function.dispatch.name().toLowerCase(Locale.ROOT);
        out.open(modifier + " " + function.header());
        new Body(dice, out, kinds, function).write(new Values(dice, callees, function.dispatch != Function.Dispatch.STATIC));
        out.close();
    }

    private void writeHelpers() {
        out.line("interface Picker<T> { T pick(T first, T second); }");
        out.line("static class AnyPicker implements Picker<Object> "
                + "{ public Object pick(Object first, Object second) { return flip() ? first : second; } }");
        out.line("static class TextPicker implements Picker<String> "
                + "{ public String pick(String first, String second) { return first == null ? second : first; } }");
        out.line("static Picker<Object> anyPicker = new AnyPicker();");
        out.line("static Picker<String> textPicker = new TextPicker();");
        out.line("static <T> T pick(T first, T second) { return (T) anyPicker.pick(first, second); }");
        out.line("static String pick(String first, String second) { return textPicker.pick(first, second); }");
        out.line("static Random random = new Random(" + seed + "L);");
        out.line("static " + name + "[] objects = {new " + name + "(), new " + name + "(), new Sub(), new Sub()};");
        out.line("static " + name + "Service[] services;");
        out.line("static int fuel, checksum;");
        out.line("static int roll() { return random.nextInt(4); }");
        out.line("static boolean flip() { return random.nextBoolean(); }");
        out.line("static void note(int value) { checksum = checksum * 31 + value; }");
        out.line("static void risk() { if (roll() == 0) throw new IllegalStateException(); }");
        out.line("static " + name + " other() { return objects[roll()]; }");
        out.line("static " + name + "Service service() { return services[roll()]; }");
        out.open("static void inThread(Runnable task)");
        out.line("Thread thread = new Thread(task);");
        out.line("thread.setUncaughtExceptionHandler((failed, e) -> note(-1));");
        out.line("thread.start();");
        out.line("try { thread.join(); } catch (InterruptedException e) { throw new AssertionError(e); }");
        out.close();
    }

    private void writeTest() {
        String service = name + "Service";
        out.open("class " + name + "Test implements InvocationHandler");
        out.open("static String run()");
        out.line(service + " proxy = (" + service + ") Proxy.newProxyInstance(" + name + ".class.getClassLoader(), new Class<?>[] {"
                + service + ".class}, new " + name + "Test());");
        out.line(name + ".services = new " + service + "[] {" + name + ".objects[0], " + name + ".objects[2], proxy, proxy};");
        out.open("for (int round = 0; round < " + ROUNDS + "; round++)");
        for (Function function : functions) {
            if (function.dispatch != Function.Dispatch.PRIVATE) {
                StringJoiner call = new StringJoiner(", ", name + ".other()." + function.name + "(", ")");
                function.parameters.forEach(kind -> call.add(kind.fresh.replace("roll", name + ".roll")));
                out.line(name + ".fuel = " + CALLS_IN_ROUND + ";");
                out.line("try { " + name + ".note(Objects.hashCode(" + call + ")); } "
                        + "catch (RuntimeException e) { " + name + ".note(-2); }");
            }
        }
        out.close();
        out.line("return \"" + name + " \" + " + name + ".checksum;");
        out.close();
        writeProxy();
        out.close();
    }

    /** It may fail, answer as a mock does, change an argument or the result, or just pass the call on. */
    private void writeProxy() {
        out.open("public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable");
        out.line("int mode = " + name + ".random.nextInt(8);");
        out.line("if (mode == 0) throw new IllegalStateException();");
        out.line("if (mode == 1) return unique(method.getReturnType());");
        out.line("if (mode == 2) arguments[0] = unique(method.getParameterTypes()[0]);");
        out.open("try");
        out.line("Object result = method.invoke(" + name + ".other(), arguments);");
        out.line("return mode == 3 ? unique(method.getReturnType()) : result;");
        out.reopen("catch (InvocationTargetException e)");
        out.line("throw e.getCause();");
        out.close();
        out.close();
        out.open("static Object unique(Class<?> type)");
        out.line("if (type == long.class) return 77L;");
        out.line("if (type == double.class) return 7.7;");
        out.line("return type == String.class ? \"proxy\" : (Object) 77;");
        out.close();
    }
}
