package tracer;

import static org.objectweb.asm.Opcodes.*;

import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Probes the writes that end a definition and make none. Each method says whether it found any. */
final class UntracedWrites {
    private static final Type FIELD = Type.getObjectType("java/lang/reflect/Field");

    private UntracedWrites() {}

    /** For a method that is not traced. */
    static boolean probeAssignments(MethodNode method, ProjectFields fields) {
        boolean found = false;
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            FieldAccess access = fields.accessBy(instruction);
            if (access != null && access.writes) {
                method.instructions.insertBefore(instruction, access.saveObject(freeSlot(method)));
                method.instructions.insert(instruction, access.recordWrite(freeSlot(method), null));
                found = true;
            }
        }
        return found;
    }

    /** For any method. */
    static boolean probeReflection(MethodNode method) {
        boolean found = false;
        int slot = freeSlot(method);
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            if (instruction instanceof MethodInsnNode && setsField((MethodInsnNode) instruction)) {
                Type[] arguments = Type.getArgumentTypes(((MethodInsnNode) instruction).desc);
                InsnList copy = Bytecode.copyOperands(new Type[] {FIELD, arguments[0], arguments[1]}, slot);
                InsnList probe = Bytecode.call(
                        Heap.class, "writtenByReflection", new VarInsnNode(ALOAD, slot), new VarInsnNode(ALOAD, slot + 1));
                method.instructions.insertBefore(instruction, copy);
                method.instructions.insert(instruction, probe);
                found = true;
            }
        }
        return found;
    }

    private static boolean setsField(MethodInsnNode call) {
        return call.owner.equals(FIELD.getInternalName())
                && call.name.startsWith("set")
                && call.desc.startsWith("(Ljava/lang/Object;");
    }

    /** Above the slots in which a traced method keeps its {@link Invocation} and its {@link FlowFrame}. */
    static int freeSlot(MethodNode method) {
        return method.maxLocals + 2;
    }
}
