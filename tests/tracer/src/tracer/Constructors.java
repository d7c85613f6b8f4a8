package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;

/** Tells the {@link Heap} of each object that a constructor makes, since only those have default values, and of each clone. */
final class Constructors {
    private final ClassNode owner;
    private final MethodNode method;
    private final List<AbstractInsnNode> superCalls = new ArrayList<>();

    /** Must see the method before it has probes. */
    Constructors(ClassNode owner, MethodNode method) throws AnalyzerException {
        this.owner = owner;
        this.method = method;
        if (!method.name.equals("<init>")) {
            return;
        }
        Code code = new Code(method);
        Origins origins = new Origins(owner, code);
        for (int position = 0; position < code.size(); position++) {
            if (origins.isReachable(position) && code.calls(position, "<init>")) {
                int receiverDepth = Type.getArgumentTypes(((MethodInsnNode) code.at(position)).desc).length;
                if (Origins.isThis(origins.operand(position, receiverDepth))) {
                    superCalls.add(code.at(position));
                }
            }
        }
    }

    void probe() {
        for (AbstractInsnNode call : method.instructions.toArray()) {
            if (call instanceof MethodInsnNode && ((MethodInsnNode) call).owner.equals("java/lang/Object")
                    && ((MethodInsnNode) call).name.equals("clone")) {
                method.instructions.insert(call, Bytecode.call(Heap.class, "cloned", new InsnNode(DUP)));
            }
        }
        String name = owner.name.replace('/', '.');
        for (AbstractInsnNode call : superCalls) {
            method.instructions.insert(call, Bytecode.call(Heap.class, "constructed", new VarInsnNode(ALOAD, 0), name));
        }
    }
}
