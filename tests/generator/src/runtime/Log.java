package runtime;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a logging twin has done, in the lines of its plain program. A method that has no value to pass on returns 0, so
 * that it can be added to an expression.
 *
 * <pre>
 * line LINE
 * outcome LINE DECISION NAME
 * pair LINE VARIABLE DEFINITION c-use|true|false
 * </pre>
 *
 * A definition is a line, or 0 for the entry of a function.
 */
public final class Log {
    private static final Set<String> RECORDS = new HashSet<>();
    /** The reads of the condition that is being evaluated. */
    private static final List<String> UNDECIDED = new ArrayList<>();

    private Log() {}

    static List<String> drain() {
        List<String> records = new ArrayList<>(RECORDS);
        RECORDS.clear();
        return records;
    }

    public static int line(int line) {
        RECORDS.add("line " + line);
        return 0;
    }

    public static int read(int line, String variable, int definition) {
        RECORDS.add(pair(line, variable, definition) + "c-use");
        return 0;
    }

    public static <T> T read(int line, String variable, int definition, T value) {
        read(line, variable, definition);
        return value;
    }

    /** A read for the next {@link #test}. */
    public static int feed(int line, String variable, int definition) {
        UNDECIDED.add(pair(line, variable, definition));
        return 0;
    }

    public static <T> T feed(int line, String variable, int definition, T value) {
        feed(line, variable, definition);
        return value;
    }

    public static boolean test(int line, int decision, boolean holds) {
        line(line);
        outcome(line, decision, String.valueOf(holds));
        for (String pair : UNDECIDED) {
            RECORDS.add(pair + holds);
        }
        UNDECIDED.clear();
        return holds;
    }

    public static int outcome(int line, int decision, String name) {
        RECORDS.add("outcome " + line + " " + decision + " " + name);
        return 0;
    }

    /** True stands for a value, and false for null. */
    public static <T> T present(int line, int decision, T value) {
        test(line, decision, value != null);
        return value;
    }

    public static Iterable<Integer> each(int line, int decision, int[] values) {
        return each(line, decision, Arrays.stream(values).boxed().collect(Collectors.toList()));
    }

    /** True stands for another round, and false for the end. */
    public static Iterable<Integer> each(int line, int decision, Iterable<Integer> values) {
        Iterator<Integer> rest = values.iterator();
        return () -> new Iterator<Integer>() {
            @Override
            public boolean hasNext() {
                return test(line, decision, rest.hasNext());
            }

            @Override
            public Integer next() {
                return rest.next();
            }
        };
    }

    private static String pair(int line, String variable, int definition) {
        return "pair " + line + " " + variable + " " + definition + " ";
    }
}
