package tracer;

import static org.objectweb.asm.Opcodes.*;

import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.VarInsnNode;

/** What one instruction, or one call of an accessor, does to a field that class scope follows. */
final class FieldAccess {
    final String field;
    final boolean isStatic;
    final boolean reads;
    final boolean writes;

    /** The object comes first, unless the field is static. */
    final Type[] operands;

    FieldAccess(String field, boolean isStatic, boolean reads, boolean writes, Type... operands) {
        this.field = field;
        this.isStatic = isStatic;
        this.reads = reads;
        this.writes = writes;
        this.operands = operands;
    }

    /** Goes before the instruction, and lets {@link #loadObject} work on both sides of it. */
    InsnList saveObject(int freeSlot) {
        return isStatic ? new InsnList() : Bytecode.copyOperands(operands, freeSlot);
    }

    AbstractInsnNode loadObject(int freeSlot) {
        return isStatic
                ? new FieldInsnNode(GETSTATIC, Type.getInternalName(Heap.class), "STATICS", "Ljava/lang/Object;")
                : new VarInsnNode(ALOAD, freeSlot);
    }

    /** Goes after the instruction, which may throw or initialise a class. A null definition ends the last one. */
    InsnList recordWrite(int freeSlot, String definition) {
        return Bytecode.call(Heap.class, "written", loadObject(freeSlot), field, definition);
    }
}
