package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.Frame;
import org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.objectweb.asm.tree.analysis.SourceValue;

/** What is one origin though several instructions make it: the value of a condition, and a loop's counter. */
final class SingleOrigins {
    private final Code code;
    private final List<Frame<SourceValue>> stores;
    private final Map<Integer, Integer> originsByPosition = new HashMap<>();

    SingleOrigins(String owner, Code code, Map<Integer, Integer> jumpsOfPredicateUses) throws AnalyzerException {
        this.code = code;
        stores = Choices.analyze(owner, code, new SourceInterpreter());
        Set<Integer> steps = new HashSet<>();
        jumpsOfPredicateUses.forEach((use, jump) -> {
            for (int step : stepsReadAt(use)) {
                if (endsLoopAround(step, jump)) {
                    steps.add(step);
                }
            }
        });
        for (int position = 0; position < code.size(); position++) {
            for (int step : stepsReadAt(position)) {
                if (steps.contains(step) || code.namedLocal(code.slot(position), position) == null) {
                    originsByPosition.merge(position, step, Math::min);
                }
            }
            if (makesCondition(position)) {
                originsByPosition.put(position, position + 2);
                originsByPosition.put(position + 2, position + 2);
            }
        }
    }

    /** The position that stands for what a constant or a read makes, or null if it is an ordinary one. */
    Integer of(int position) {
        return originsByPosition.get(position);
    }

    private Set<Integer> stepsReadAt(int position) {
        Set<Integer> steps = new HashSet<>();
        if ((code.matches(position, ILOAD) || code.matches(position, IINC)) && stores.get(position) != null) {
            for (AbstractInsnNode store : stores.get(position).getLocal(code.slot(position)).insns) {
                if (store.getOpcode() == IINC) {
                    steps.add(code.positionOf(store));
                }
            }
        }
        return steps;
    }

    private boolean endsLoopAround(int step, int jump) {
        for (int end = Math.max(step, jump); end < code.size(); end++) {
            for (int start : BasicBlocks.arms(code, end)) {
                for (int arm : BasicBlocks.arms(code, jump)) {
                    if (start <= Math.min(step, jump) && (arm < start || end < arm)) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    private boolean makesCondition(int position) {
        int join = position + 3;
        if (!code.matches(position, ICONST_1, GOTO, ICONST_0) || stores.get(join) == null) {
            return false;
        }
        Frame<SourceValue> frame = stores.get(join);
        Set<AbstractInsnNode> joined = frame.getStack(frame.getStackSize() - 1).insns;
        return joined.size() == 2 && joined.contains(code.at(position)) && !takesNumber(join);
    }

    /** {@code c ? 1 : 0} compiles as a condition does. */
    private boolean takesNumber(int position) {
        int opcode = code.at(position).getOpcode();
        LocalVariableNode local = opcode == ISTORE ? code.namedLocal(code.slot(position), position + 1) : null;
        return IADD <= opcode && opcode <= LUSHR
                || local != null && !local.desc.equals("Z")
                || opcode == IRETURN && Type.getReturnType(code.method.desc).getSort() != Type.BOOLEAN;
    }
}
