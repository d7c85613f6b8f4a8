package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Announces every instruction to a {@link FlowFrame}, and shows it the real values that cross a call. */
final class FlowInstrumenter {
    private static final Type OBJECT = Type.getType(Object.class);

    /** Its probes keep some operands of a call while that runs. */
    private static final int SLOTS_OF_CLASS_SCOPE = 4;

    private final FlowMethod flow;
    private final MethodNode method;
    private final int freeSlot;

    FlowInstrumenter(FlowMethod flow) {
        this.flow = flow;
        method = flow.code.method;
        freeSlot = UntracedWrites.freeSlot(method) + SLOTS_OF_CLASS_SCOPE;
    }

    static int frameSlot(MethodNode method) {
        return method.maxLocals + 1;
    }

    void instrument() {
        for (int position = 0; position < flow.code.size(); position++) {
            if (flow.origins.isReachable(position)) {
                probe(position, flow.code.at(position));
            }
        }
        boolean isStatic = (method.access & ACC_STATIC) != 0;
        InsnList prologue = Bytecode.array(operands(method.desc, isStatic), 0, method.name.equals("<init>"));
        prologue.add(Bytecode.call(FlowFrame.class, "enter", flow.id));
        prologue.add(new VarInsnNode(ASTORE, frameSlot(method)));
        method.instructions.insert(prologue);
    }

    private void probe(int position, AbstractInsnNode instruction) {
        InsnList before = new InsnList();
        InsnList after = new InsnList();
        FlowMethod.Role role = flow.roles[position];
        int opcode = instruction.getOpcode();
        if (role == FlowMethod.Role.CALL || role == FlowMethod.Role.CALL_WITH_DEFAULT) {
            MethodInsnNode call = (MethodInsnNode) instruction;
            Type[] operands = operands(call.desc, opcode == INVOKESTATIC);
            before.add(Bytecode.copyOperands(operands, freeSlot));
            before.add(show("show", operands, call.name.equals("<init>")));
            if (Type.getReturnType(call.desc).getSize() > 0) {
                after.add(showTop("showResult", Type.getReturnType(call.desc)));
            }
        } else if (IRETURN <= opcode && opcode <= ARETURN) {
            before.add(showTop("show", Type.getReturnType(method.desc)));
        }
        if (constructsThis(position)) {
            after.add(Bytecode.call(FlowFrame.class, "constructed", frame(), new VarInsnNode(ALOAD, 0)));
        }
        before.add(Bytecode.call(FlowFrame.class, "step", frame(), position));
        if (role == FlowMethod.Role.CAPTURE) {
            before.add(Bytecode.call(FlowFrame.class, "captured", frame()));
        }
        method.instructions.insertBefore(instruction, before);
        method.instructions.insert(instruction, after);
        if (role == FlowMethod.Role.CAPTURE) {
            method.instructions.set(instruction, Lambdas.withShadows(flow.owner, (InvokeDynamicInsnNode) instruction));
        }
    }

    private boolean constructsThis(int position) {
        if (!flow.code.calls(position, "<init>")) {
            return false;
        }
        int receiverDepth = Type.getArgumentCount(((MethodInsnNode) flow.code.at(position)).desc);
        return Origins.isThis(flow.origins.operand(position, receiverDepth));
    }

    private InsnList showTop(String probe, Type type) {
        InsnList code = Bytecode.copyOperands(new Type[] {type}, freeSlot);
        code.add(show(probe, new Type[] {type}, false));
        return code;
    }

    private InsnList show(String probe, Type[] types, boolean isFirstUninitialised) {
        InsnList code = Bytecode.array(types, freeSlot, isFirstUninitialised);
        code.add(Bytecode.call(FlowFrame.class, probe, frame(), new InsnNode(SWAP)));
        return code;
    }

    private VarInsnNode frame() {
        return new VarInsnNode(ALOAD, frameSlot(method));
    }

    static Type[] operands(String descriptor, boolean isStatic) {
        List<Type> operands = new ArrayList<>(Arrays.asList(Type.getArgumentTypes(descriptor)));
        if (!isStatic) {
            operands.add(0, OBJECT);
        }
        return operands.toArray(new Type[0]);
    }
}
