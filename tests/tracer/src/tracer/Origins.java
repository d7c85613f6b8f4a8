package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.BasicInterpreter;
import org.objectweb.asm.tree.analysis.BasicValue;
import org.objectweb.asm.tree.analysis.Frame;

/**
 * Tells which operands are {@code this} and which are freshly created. An origin is written as a
 * made-up type; it survives dup, temporaries and block ends, but not a named variable or a cast.
 */
final class Origins {
    private static final BasicValue THIS = new BasicValue(Type.getObjectType("<this>"));
    private static final String CREATED_AT = "<new>";

    private final List<Frame<BasicValue>> frames = new ArrayList<>();

    Origins(ClassNode owner, Code code) throws AnalyzerException {
        Frame<BasicValue>[] all = new Analyzer<>(new OriginInterpreter(code)).analyze(owner.name, code.method);
        for (int position = 0; position < code.size(); position++) {
            if (code.matches(position, JSR)) {
                throw new AnalyzerException(code.at(position), "subroutines are not supported");
            }
            frames.add(all[code.method.instructions.indexOf(code.at(position))]);
        }
    }

    boolean isReachable(int position) {
        return frames.get(position) != null;
    }

    Frame<BasicValue> before(int position) {
        return frames.get(position);
    }

    /** Depth 0 is the top of the stack before the instruction runs. */
    BasicValue operand(int position, int depth) {
        Frame<BasicValue> frame = before(position);
        return frame.getStack(frame.getStackSize() - 1 - depth);
    }

    static boolean isThis(BasicValue value) {
        return THIS.equals(value);
    }

    static boolean isFresh(BasicValue value) {
        return value.isReference() && value.getType().getInternalName().startsWith(CREATED_AT);
    }

    private static final class OriginInterpreter extends BasicInterpreter {
        private final Code code;

        OriginInterpreter(Code code) {
            super(ASM9);
            this.code = code;
        }

        @Override
        public BasicValue newParameterValue(boolean isInstanceMethod, int slot, Type type) {
            return isInstanceMethod && slot == 0 ? THIS : newValue(type);
        }

        @Override
        public BasicValue newOperation(AbstractInsnNode instruction) throws AnalyzerException {
            return instruction.getOpcode() == NEW ? createdBy(instruction) : super.newOperation(instruction);
        }

        @Override
        public BasicValue unaryOperation(AbstractInsnNode instruction, BasicValue value) throws AnalyzerException {
            boolean createsArray = instruction.getOpcode() == NEWARRAY || instruction.getOpcode() == ANEWARRAY;
            return createsArray ? createdBy(instruction) : super.unaryOperation(instruction, value);
        }

        @Override
        public BasicValue copyOperation(AbstractInsnNode instruction, BasicValue value) {
            if (instruction.getOpcode() == ALOAD) {
                int position = code.positionOf(instruction);
                LocalVariableNode local = code.namedLocal(code.slot(position), position);
                if (local != null && !local.name.equals("this")) {
                    return BasicValue.REFERENCE_VALUE;
                }
            }
            return value;
        }

        @Override
        public BasicValue merge(BasicValue first, BasicValue second) {
            if (!first.equals(second) && first.isReference() && second.isReference()) {
                return BasicValue.REFERENCE_VALUE;
            }
            return super.merge(first, second);
        }

        private BasicValue createdBy(AbstractInsnNode instruction) {
            return new BasicValue(Type.getObjectType(CREATED_AT + code.positionOf(instruction)));
        }
    }
}
