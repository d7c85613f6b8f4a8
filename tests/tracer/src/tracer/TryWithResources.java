package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/** Finds the loads with which javac tests and closes a resource. */
final class TryWithResources {
    private TryWithResources() {}

    static Set<Integer> generatedLoads(Code code) {
        Set<Integer> loads = new HashSet<>();
        for (TryCatchBlockNode range : code.method.tryCatchBlocks) {
            loads.addAll(sinceJavac11(code, range));
        }
        for (int position = 0; position < code.size(); position++) {
            loads.addAll(inJavac8(code, position));
        }
        return loads;
    }

    /**
     * The handler is {@code catch (Throwable t) { try { close } catch (Throwable u) { t.addSuppressed(u); } ... }}
     * with no name for {@code t}. Every other exit closes outside that handler's ranges, which tells it
     * from a {@code close()} written in the body.
     */
    private static Set<Integer> sinceJavac11(Code code, TryCatchBlockNode range) {
        Set<Integer> loads = new HashSet<>();
        int handler = code.positionOf(range.handler);
        List<Integer> closing = closingLoads(code, handler + 1);
        if (!code.matches(handler, ASTORE) || closing.isEmpty()) {
            return loads;
        }
        int closeCall = Collections.max(closing) + 1;
        if (!suppressesFailure(code, closeCall)) {
            return loads;
        }
        loads.addAll(closing);
        // The load of `u`, which javac 25 names `x2` inside a lambda.
        loads.add(closeCall + 4);
        int resource = code.slot(handler + 1);
        for (int position = code.positionOf(range.start); position < handler; position++) {
            List<Integer> exit = closingLoads(code, position);
            if (!exit.isEmpty() && code.slot(position) == resource && !isGuardedBy(code, range.handler, position)) {
                loads.addAll(exit);
            }
        }
        return loads;
    }

    /** Each exit is {@code if (r != null) if (t != null) try { r.close(); } catch ... else r.close();}. */
    private static List<Integer> inJavac8(Code code, int start) {
        boolean found = code.matches(start, ALOAD, IFNULL, ALOAD, IFNULL, ALOAD)
                && code.calls(start + 5, "close")
                && suppressesFailure(code, start + 5)
                && code.matches(start + 11, GOTO, ALOAD)
                && code.calls(start + 13, "close");
        return found ? Arrays.asList(start, start + 4, start + 12) : Collections.emptyList();
    }

    /** The loads of {@code if (r != null) r.close()} or {@code r.close()}, if either starts here. */
    private static List<Integer> closingLoads(Code code, int start) {
        if (code.matches(start, ALOAD, IFNULL, ALOAD)
                && code.slot(start) == code.slot(start + 2)
                && code.calls(start + 3, "close")) {
            return Arrays.asList(start, start + 2);
        }
        if (code.matches(start, ALOAD) && code.calls(start + 1, "close")) {
            return Collections.singletonList(start);
        }
        return Collections.emptyList();
    }

    private static boolean suppressesFailure(Code code, int closeCall) {
        return code.matches(closeCall + 1, GOTO, ASTORE, ALOAD, ALOAD)
                && code.loadsTemporary(closeCall + 3)
                && code.calls(closeCall + 5, "addSuppressed");
    }

    private static boolean isGuardedBy(Code code, LabelNode handler, int position) {
        for (TryCatchBlockNode range : code.method.tryCatchBlocks) {
            if (range.handler == handler
                    && code.positionOf(range.start) <= position
                    && position < code.positionOf(range.end)) {
                return true;
            }
        }
        return false;
    }
}
