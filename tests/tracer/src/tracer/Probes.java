package tracer;

import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What traced code calls. An invocation owns a table with a cell for each variable, holding the line
 * of its last definition, and a cell for each p-use, holding what its load saw.
 */
public final class Probes {
    private static final int ENTRY = -1;

    /** The definitions met by each pair template; it saves building a record at every load. */
    private static final Map<String, Set<Integer>> MET = new ConcurrentHashMap<>();

    private Probes() {}

    public static int[] enter(int cells) {
        int[] table = new int[cells];
        Arrays.fill(table, ENTRY);
        return table;
    }

    public static void define(int[] table, int cell, int line) {
        table[cell] = line;
    }

    /** Keeps a definition for a p-use, whose variable may be written again before the jump. */
    public static void hold(int[] table, int cell, int holdingCell) {
        table[holdingCell] = table[cell];
    }

    public static void use(int[] table, int cell, String pairTemplate) {
        int definition = table[cell];
        Set<Integer> met = MET.get(pairTemplate);
        if (met == null) {
            MET.putIfAbsent(pairTemplate, ConcurrentHashMap.newKeySet());
            met = MET.get(pairTemplate);
        }
        if (!met.contains(definition)) {
            String shown = definition == ENTRY ? "entry" : String.valueOf(definition);
            RecordLog.writeOnce(pairTemplate.replace(Records.DEFINITION_PLACEHOLDER, shown));
            met.add(definition);
        }
    }

    public static void line(String record) {
        RecordLog.writeOnce(record);
    }
}
