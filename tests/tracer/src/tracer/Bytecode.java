package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/** The instructions that probes are made of. */
final class Bytecode {
    private Bytecode() {}

    /** Calls the one method of that name. An operand is a constant, or an instruction that pushes a value. */
    static InsnList call(Class<?> owner, String name, Object... operands) {
        InsnList code = new InsnList();
        for (Object operand : operands) {
            if (operand instanceof AbstractInsnNode) {
                code.add((AbstractInsnNode) operand);
            } else {
                code.add(operand == null ? new InsnNode(ACONST_NULL) : new LdcInsnNode(operand));
            }
        }
        for (Method method : owner.getDeclaredMethods()) {
            if (method.getName().equals(name)) {
                int opcode = Modifier.isStatic(method.getModifiers()) ? INVOKESTATIC : INVOKEVIRTUAL;
                code.add(new MethodInsnNode(opcode, Type.getInternalName(owner), name, Type.getMethodDescriptor(method)));
                return code;
            }
        }
        throw new IllegalArgumentException(name);
    }

    /** Copies the top of the stack into locals, the deepest operand first, and leaves the stack as it was. */
    static InsnList copyOperands(Type[] operands, int firstSlot) {
        InsnList code = new InsnList();
        int slot = firstSlot;
        for (Type operand : operands) {
            code.insert(new VarInsnNode(operand.getOpcode(ISTORE), slot));
            code.add(new VarInsnNode(operand.getOpcode(ILOAD), slot));
            slot += operand.getSize();
        }
        return code;
    }
}
