package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.LabelNode;

/** Makes a method's frames true again once its probes are in. */
final class StackMapFrames {
    private StackMapFrames() {}

    /** {@code added} are the types of the locals that follow the method's own. */
    static void repair(Code code, List<Object> added) {
        Map<Integer, LabelNode> creations = labelCreations(code);
        for (AbstractInsnNode node : code.method.instructions) {
            if (node instanceof FrameNode) {
                FrameNode frame = (FrameNode) node;
                frame.stack = retarget(frame.stack, code, creations);
                frame.local = retarget(frame.local, code, creations);
                append(frame.local, code.method.maxLocals, added);
            }
        }
    }

    /** A frame names an uninitialised object by the label of its {@code new}, where a probe may now stand. */
    private static Map<Integer, LabelNode> labelCreations(Code code) {
        Map<Integer, LabelNode> creations = new HashMap<>();
        for (int position = 0; position < code.size(); position++) {
            if (code.matches(position, NEW)) {
                creations.put(position, new LabelNode());
                code.method.instructions.insertBefore(code.at(position), creations.get(position));
            }
        }
        return creations;
    }

    private static List<Object> retarget(List<Object> types, Code code, Map<Integer, LabelNode> creations) {
        List<Object> retargeted = new ArrayList<>();
        for (Object type : types) {
            retargeted.add(type instanceof LabelNode ? creations.get(code.positionOf((LabelNode) type)) : type);
        }
        return retargeted;
    }

    private static void append(List<Object> locals, int firstSlot, List<Object> added) {
        int slots = 0;
        for (Object type : locals) {
            slots += LONG.equals(type) || DOUBLE.equals(type) ? 2 : 1;
        }
        for (; slots < firstSlot; slots++) {
            locals.add(TOP);
        }
        locals.addAll(added);
    }
}
