package tracer;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** A method's original instructions, numbered without ASM's label, line and frame nodes. */
final class Code {
    static final int NO_LINE = 0;

    /** Inside lambdas, javac lists some of its temporaries in the debug table, such as {@code t$} and {@code $42}. */
    private static final Pattern LEAKED_TEMPORARY = Pattern.compile(".*\\$(temp|\\d*)");

    final MethodNode method;
    private final List<AbstractInsnNode> instructions = new ArrayList<>();
    private final List<Integer> lines = new ArrayList<>();
    private final Map<AbstractInsnNode, Integer> positions = new HashMap<>();

    Code(MethodNode method) {
        this.method = method;
        int line = NO_LINE;
        for (AbstractInsnNode node : method.instructions) {
            positions.put(node, instructions.size());
            if (node instanceof LineNumberNode) {
                line = ((LineNumberNode) node).line;
            } else if (node.getOpcode() >= 0) {
                instructions.add(node);
                lines.add(line);
            }
        }
    }

    int size() {
        return instructions.size();
    }

    AbstractInsnNode at(int position) {
        return instructions.get(position);
    }

    /** A label has the position of the instruction that follows it. */
    int positionOf(AbstractInsnNode node) {
        return positions.get(node);
    }

    int line(int position) {
        return lines.get(position);
    }

    int slot(int position) {
        return at(position) instanceof IincInsnNode ? ((IincInsnNode) at(position)).var : ((VarInsnNode) at(position)).var;
    }

    /** The debug table's entry for a slot, or null if the slot holds a compiler's temporary there. */
    LocalVariableNode namedLocal(int slot, int position) {
        if (method.localVariables != null) {
            for (LocalVariableNode local : method.localVariables) {
                if (local.index == slot && positionOf(local.start) <= position && position < positionOf(local.end)) {
                    return LEAKED_TEMPORARY.matcher(local.name).matches() ? null : local;
                }
            }
        }
        return null;
    }

    boolean loadsTemporary(int position) {
        return namedLocal(slot(position), position) == null;
    }

    boolean matches(int start, int... opcodes) {
        for (int i = 0; i < opcodes.length; i++) {
            if (!contains(start + i) || at(start + i).getOpcode() != opcodes[i]) {
                return false;
            }
        }
        return true;
    }

    boolean calls(int position, String methodName) {
        return contains(position)
                && at(position) instanceof MethodInsnNode
                && ((MethodInsnNode) at(position)).name.equals(methodName);
    }

    boolean bootstrapsWith(int position, String bootstrapClass) {
        return contains(position)
                && at(position) instanceof InvokeDynamicInsnNode
                && ((InvokeDynamicInsnNode) at(position)).bsm.getOwner().equals(bootstrapClass);
    }

    private boolean contains(int position) {
        return 0 <= position && position < size();
    }
}
