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
import org.objectweb.asm.tree.TypeInsnNode;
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

    /** Pushes an array of some locals, boxed. An object that is not initialised yet becomes null. */
    static InsnList array(Type[] types, int firstSlot, boolean isFirstUninitialised) {
        InsnList code = new InsnList();
        code.add(new LdcInsnNode(types.length));
        code.add(new TypeInsnNode(ANEWARRAY, "java/lang/Object"));
        int slot = firstSlot;
        for (int i = 0; i < types.length; slot += types[i++].getSize()) {
            if (i == 0 && isFirstUninitialised) {
                continue;
            }
            code.add(new InsnNode(DUP));
            code.add(new LdcInsnNode(i));
            code.add(new VarInsnNode(types[i].getOpcode(ILOAD), slot));
            if (types[i].getSort() < Type.ARRAY) {
                boolean isInt = types[i].getOpcode(ILOAD) == ILOAD;
                String name = types[i].getClassName();
                String box = "java/lang/" + (isInt ? "Integer" : Character.toUpperCase(name.charAt(0)) + name.substring(1));
                code.add(new MethodInsnNode(INVOKESTATIC, box, "valueOf", "(" + (isInt ? "I" : types[i]) + ")L" + box + ";"));
            }
            code.add(new InsnNode(AASTORE));
        }
        return code;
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
