package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.BasicValue;
import org.objectweb.asm.tree.analysis.Frame;
import org.objectweb.asm.tree.analysis.SourceValue;

/** Finds the p-uses, by running each basic block on values that know which uses flowed into them. */
final class PredicateUses {
    private PredicateUses() {}

    /** Maps the position of each p-use to that of the jump it feeds. */
    static SortedMap<Integer, Integer> find(Code code, Origins origins, Accesses accesses) throws AnalyzerException {
        SortedMap<Integer, Integer> jumps = new TreeMap<>();
        UseFlow flow = new UseFlow(code, origins, accesses);
        Set<Integer> blockStarts = BasicBlocks.starts(code);
        Frame<SourceValue> frame = null;
        for (int position = 0; position < code.size(); position++) {
            if (!origins.isReachable(position)) {
                continue;
            }
            if (blockStarts.contains(position) && !restartsPatternSwitch(code, position)) {
                frame = withoutUses(origins.before(position));
            }
            for (int depth = 0; depth < testedOperands(code.at(position).getOpcode()); depth++) {
                for (AbstractInsnNode use : frame.getStack(frame.getStackSize() - 1 - depth).insns) {
                    jumps.put(code.positionOf(use), position);
                }
            }
            frame.execute(code.at(position), flow);
        }
        return jumps;
    }

    /** A failed guard jumps back to between the selector and its switch; the source shows no such loop. */
    private static boolean restartsPatternSwitch(Code code, int position) {
        return code.matches(position - 2, ICONST_0, ISTORE)
                && code.matches(position + 1, ILOAD)
                && code.bootstrapsWith(position + 2, "java/lang/runtime/SwitchBootstraps");
    }

    private static int testedOperands(int opcode) {
        if (IF_ICMPEQ <= opcode && opcode <= IF_ACMPNE) {
            return 2;
        }
        boolean testsOne = IFEQ <= opcode && opcode <= IFLE
                || opcode == IFNULL
                || opcode == IFNONNULL
                || opcode == TABLESWITCH
                || opcode == LOOKUPSWITCH;
        return testsOne ? 1 : 0;
    }

    private static Frame<SourceValue> withoutUses(Frame<BasicValue> shape) {
        Frame<SourceValue> frame = new Frame<>(shape.getLocals(), shape.getMaxStackSize());
        for (int slot = 0; slot < shape.getLocals(); slot++) {
            frame.setLocal(slot, blank(shape.getLocal(slot)));
        }
        // The copies of a fresh object share one value, so that all of them get its constructor's arguments.
        Map<BasicValue, SourceValue> freshObjects = new HashMap<>();
        for (int i = 0; i < shape.getStackSize(); i++) {
            BasicValue operand = shape.getStack(i);
            boolean isFresh = Origins.isFresh(operand);
            frame.push(isFresh ? freshObjects.computeIfAbsent(operand, PredicateUses::blank) : blank(operand));
        }
        return frame;
    }

    private static SourceValue blank(BasicValue value) {
        return new SourceValue(value.getSize(), new HashSet<>());
    }
}
