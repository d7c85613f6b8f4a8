package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/** Where basic blocks start. Calls and the bounds of a try range start none. */
final class BasicBlocks {
    private BasicBlocks() {}

    static Set<Integer> starts(Code code) {
        Set<Integer> starts = new HashSet<>();
        starts.add(0);
        for (TryCatchBlockNode range : code.method.tryCatchBlocks) {
            starts.add(code.positionOf(range.handler));
        }
        for (int position = 0; position < code.size(); position++) {
            List<LabelNode> targets = targets(code.at(position));
            for (LabelNode target : targets) {
                starts.add(code.positionOf(target));
            }
            int opcode = code.at(position).getOpcode();
            if (!targets.isEmpty() || IRETURN <= opcode && opcode <= RETURN || opcode == ATHROW) {
                starts.add(position + 1);
            }
        }
        return starts;
    }

    /** The positions to which a jump or a switch can lead. Any other instruction has none. */
    static List<Integer> arms(Code code, int position) {
        List<Integer> arms = new ArrayList<>();
        for (LabelNode target : targets(code.at(position))) {
            arms.add(code.positionOf(target));
        }
        if (code.at(position) instanceof JumpInsnNode && !code.matches(position, GOTO)) {
            arms.add(position + 1);
        }
        return arms;
    }

    private static List<LabelNode> targets(AbstractInsnNode instruction) {
        List<LabelNode> targets = new ArrayList<>();
        if (instruction instanceof JumpInsnNode) {
            targets.add(((JumpInsnNode) instruction).label);
        } else if (instruction instanceof TableSwitchInsnNode) {
            targets.addAll(((TableSwitchInsnNode) instruction).labels);
            targets.add(((TableSwitchInsnNode) instruction).dflt);
        } else if (instruction instanceof LookupSwitchInsnNode) {
            targets.addAll(((LookupSwitchInsnNode) instruction).labels);
            targets.add(((LookupSwitchInsnNode) instruction).dflt);
        }
        return targets;
    }
}
