package tracer;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * What traced code calls. An invocation has a cell for each variable, holding its last definition, and
 * cells that hold what a load saw until its value arrives at a jump or a call.
 */
public final class Invocation {
    /** A parameter may have a second definition, the caller's. A field may have none. */
    private final String[][] cells;

    private final List<String> edgesWithoutTarget = new ArrayList<>();

    private Invocation(int cellCount, String entry) {
        cells = new String[cellCount][];
        Arrays.fill(cells, new String[] {entry});
    }

    public static Invocation enter(int cellCount, String entry, String method) {
        Invocation invocation = new Invocation(cellCount, entry);
        for (Map.Entry<Integer, String> argument : Call.argumentsOf(method).entrySet()) {
            invocation.cells[argument.getKey()] = new String[] {entry, argument.getValue()};
        }
        return invocation;
    }

    public static void line(String record) {
        RecordLog.writeOnce(record);
    }

    public void define(int cell, String definition) {
        cells[cell] = new String[] {definition};
    }

    /** Keeps what a load saw, as its variable may be written again before the value is used. */
    public void hold(int cell, int holdingCell) {
        cells[holdingCell] = cells[cell];
    }

    public void holdField(int holdingCell, Object object, String field) {
        String definition = Heap.definitionOf(object, field);
        cells[holdingCell] = definition == null ? new String[0] : new String[] {definition};
    }

    public void use(int cell, String pairTemplate) {
        for (String definition : cells[cell]) {
            RecordLog.writeOnce(pairTemplate, definition);
        }
    }

    /** Stands before a jump, and {@link #arrive} at each place where it can lead. */
    public void decide(int cell, String edgeTemplate) {
        for (String definition : cells[cell]) {
            edgesWithoutTarget.add(edgeTemplate.replace(Records.DEFINITION_PLACEHOLDER, definition));
        }
    }

    public void arrive(int offset) {
        for (String edge : edgesWithoutTarget) {
            RecordLog.writeOnce(edge + "\t" + offset);
        }
        edgesWithoutTarget.clear();
    }

    /** Passes on only the caller's own definition: a pair spans one call. */
    public void pass(int holdingCell, int parameterSlot) {
        Call.addArgument(parameterSlot, cells[holdingCell][0]);
    }
}
