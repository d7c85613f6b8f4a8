package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Makes a lambda capture the shadows of its captured values too, so that each closure has exactly its own. */
final class Lambdas {
    private static final Type SHADOWS = Type.getType(Object.class);

    private Lambdas() {}

    /** Null unless the instruction makes a lambda that captures something. */
    static Handle bodyOf(ClassNode owner, AbstractInsnNode instruction) {
        if (!(instruction instanceof InvokeDynamicInsnNode)) {
            return null;
        }
        InvokeDynamicInsnNode call = (InvokeDynamicInsnNode) instruction;
        Handle body = call.bsm.getName().equals("metafactory") ? (Handle) call.bsmArgs[1] : null;
        boolean isLambda = body != null && body.getOwner().equals(owner.name) && body.getName().startsWith("lambda$");
        return isLambda && !call.desc.startsWith("()") ? body : null;
    }

    /** Gives a call that takes the shadows as one more operand, and adds the method that hands them to the body. */
    static InvokeDynamicInsnNode withShadows(ClassNode owner, InvokeDynamicInsnNode call) {
        Handle body = bodyOf(owner, call);
        List<Type> parameters = new ArrayList<>(Arrays.asList(Type.getArgumentTypes(body.getDesc())));
        if (body.getTag() != H_INVOKESTATIC) {
            parameters.add(0, Type.getObjectType(owner.name));
        }
        int captured = Type.getArgumentTypes(call.desc).length;
        parameters.add(captured, SHADOWS);
        Type result = Type.getReturnType(body.getDesc());
        String descriptor = Type.getMethodDescriptor(result, parameters.toArray(new Type[0]));
        String name = "traced$" + owner.methods.size();
        MethodNode bridge = new MethodNode(ACC_PRIVATE | ACC_STATIC | ACC_SYNTHETIC, name, descriptor, null, null);
        int slot = 0;
        for (int i = 0; i < parameters.size(); i++) {
            VarInsnNode load = new VarInsnNode(parameters.get(i).getOpcode(ILOAD), slot);
            if (i == captured) {
                bridge.instructions.add(Bytecode.call(FlowFrame.class, "openClosure", load));
            } else {
                bridge.instructions.add(load);
            }
            slot += parameters.get(i).getSize();
        }
        int opcode = body.getTag() == H_INVOKESTATIC ? INVOKESTATIC : INVOKESPECIAL;
        bridge.visitMethodInsn(opcode, owner.name, body.getName(), body.getDesc(), body.isInterface());
        bridge.visitInsn(result.getOpcode(IRETURN));
        owner.methods.add(bridge);

        Object[] arguments = call.bsmArgs.clone();
        arguments[1] = new Handle(H_INVOKESTATIC, owner.name, bridge.name, descriptor, body.isInterface());
        return new InvokeDynamicInsnNode(call.name, call.desc.replace(")", SHADOWS + ")"), call.bsm, arguments);
    }
}
