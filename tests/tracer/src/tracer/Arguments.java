package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.util.Map;
import java.util.TreeMap;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.Frame;
import org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.objectweb.asm.tree.analysis.SourceValue;

/** Finds the locals that are loaded directly as arguments of calls within the class, with or without a cast. */
final class Arguments {
    private Arguments() {}

    /** For the position of each such call, the position of the load by the slot of its parameter. */
    static Map<Integer, Map<Integer, Integer>> find(ClassNode owner, Code code, Accesses accesses)
            throws AnalyzerException {
        Frame<SourceValue>[] frames = new Analyzer<>(new ThroughCasts()).analyze(owner.name, code.method);
        Map<Integer, Map<Integer, Integer>> calls = new TreeMap<>();
        for (int position = 0; position < code.size(); position++) {
            AbstractInsnNode call = code.at(position);
            Frame<SourceValue> frame = frames[code.method.instructions.indexOf(call)];
            if (frame != null && call instanceof MethodInsnNode && ((MethodInsnNode) call).owner.equals(owner.name)) {
                calls.put(position, loads((MethodInsnNode) call, frame, code, accesses));
            }
        }
        return calls;
    }

    private static Map<Integer, Integer> loads(MethodInsnNode call, Frame<SourceValue> frame, Code code, Accesses accesses) {
        Map<Integer, Integer> loads = new TreeMap<>();
        Type[] parameters = Type.getArgumentTypes(call.desc);
        int slot = call.getOpcode() == INVOKESTATIC ? 0 : 1;
        for (int i = 0; i < parameters.length; slot += parameters[i++].getSize()) {
            SourceValue argument = frame.getStack(frame.getStackSize() - parameters.length + i);
            if (argument.insns.size() == 1) {
                AbstractInsnNode source = argument.insns.iterator().next();
                boolean isLoad = ILOAD <= source.getOpcode() && source.getOpcode() <= ALOAD;
                if (isLoad && accesses.usedAt(code.positionOf(source)) != null) {
                    loads.put(slot, code.positionOf(source));
                }
            }
        }
        return loads;
    }

    private static final class ThroughCasts extends SourceInterpreter {
        ThroughCasts() {
            super(ASM9);
        }

        @Override
        public SourceValue unaryOperation(AbstractInsnNode instruction, SourceValue value) {
            return instruction.getOpcode() == CHECKCAST ? value : super.unaryOperation(instruction, value);
        }
    }
}
