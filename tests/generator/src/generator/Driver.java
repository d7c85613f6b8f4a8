package generator;

import java.util.List;

/** The main class of a batch. It prints one line for each program. */
final class Driver {
    /** Keeps each method far below the JVM's size limit, also once it is instrumented. */
    private static final int PROGRAMS_PER_METHOD = 200;

    private Driver() {}

    static Source generate(List<String> programs) {
        Source out = new Source();
        out.line("package gen;");
        out.open("public class Main");
        out.open("public static void main(String[] arguments)");
        for (int first = 0; first < programs.size(); first += PROGRAMS_PER_METHOD) {
            out.line("runFrom" + first + "();");
        }
        out.close();
        for (int first = 0; first < programs.size(); first += PROGRAMS_PER_METHOD) {
            out.open("static void runFrom" + first + "()");
            for (String program : programs.subList(first, Math.min(first + PROGRAMS_PER_METHOD, programs.size()))) {
                out.line("System.out.println(" + program + ".run());");
            }
            out.close();
        }
        out.close();
        return out;
    }
}
