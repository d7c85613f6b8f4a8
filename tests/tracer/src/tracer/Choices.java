package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.Frame;
import org.objectweb.asm.tree.analysis.Interpreter;
import org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.objectweb.asm.tree.analysis.SourceValue;

/** Tells which operands of a method lie behind a choice. It is the one thing in flow scope that no run can show. */
final class Choices {
    private final Code code;
    private final List<Frame<SourceValue>> frames;
    private final Set<AbstractInsnNode> returned = new HashSet<>();

    Choices(String owner, Code code, SingleOrigins singles) throws AnalyzerException {
        this.code = code;
        frames = analyze(owner, code, new OriginSets(code, singles));
        for (int position = 0; position < code.size(); position++) {
            if (returnsValue(position) && frames.get(position) != null) {
                returned.addAll(operand(position, 0).insns);
            }
        }
    }

    /** The frame before each position. */
    static List<Frame<SourceValue>> analyze(String owner, Code code, Interpreter<SourceValue> interpreter)
            throws AnalyzerException {
        Analyzer<SourceValue> analyzer = new Analyzer<SourceValue>(interpreter) {
            /** ASM would let a handler see what the last instruction of its range has stored. */
            @Override
            protected boolean newControlFlowExceptionEdge(int index, TryCatchBlockNode range) {
                int position = code.positionOf(code.method.instructions.get(index));
                int opcode = code.at(position).getOpcode();
                boolean stores = ISTORE <= opcode && opcode <= ASTORE || opcode == IINC;
                return !stores || position + 1 < code.positionOf(range.end) || position == code.positionOf(range.start);
            }
        };
        Frame<SourceValue>[] all = analyzer.analyze(owner, code.method);
        List<Frame<SourceValue>> frames = new ArrayList<>();
        for (int position = 0; position < code.size(); position++) {
            frames.add(all[code.method.instructions.indexOf(code.at(position))]);
        }
        return frames;
    }

    /** Depth 0 is the top of the stack. */
    boolean isChoice(int position, int depth) {
        return frames.get(position) != null && (returnsValue(position) ? returned : operand(position, depth).insns).size() > 1;
    }

    boolean isChoiceInLocal(int position, int slot) {
        return frames.get(position) != null && frames.get(position).getLocal(slot).insns.size() > 1;
    }

    private boolean returnsValue(int position) {
        return IRETURN <= code.at(position).getOpcode() && code.at(position).getOpcode() <= ARETURN;
    }

    private SourceValue operand(int position, int depth) {
        Frame<SourceValue> frame = frames.get(position);
        return frame.getStack(frame.getStackSize() - 1 - depth);
    }

    /** A value's {@code insns} are its possible origins. */
    private static final class OriginSets extends SourceInterpreter {
        private final Code code;
        private final SingleOrigins singles;
        private final Map<Integer, LabelNode> parameters = new HashMap<>();

        OriginSets(Code code, SingleOrigins singles) {
            super(ASM9);
            this.code = code;
            this.singles = singles;
        }

        @Override
        public SourceValue newParameterValue(boolean isInstanceMethod, int slot, Type type) {
            return new SourceValue(type.getSize(), parameters.computeIfAbsent(slot, unused -> new LabelNode()));
        }

        @Override
        public SourceValue newExceptionValue(TryCatchBlockNode range, Frame<SourceValue> frame, Type type) {
            return new SourceValue(1, range.handler);
        }

        @Override
        public SourceValue newOperation(AbstractInsnNode instruction) {
            return singleOr(instruction, super.newOperation(instruction));
        }

        @Override
        public SourceValue copyOperation(AbstractInsnNode instruction, SourceValue value) {
            return singleOr(instruction, value);
        }

        @Override
        public SourceValue unaryOperation(AbstractInsnNode instruction, SourceValue value) {
            SourceValue made = super.unaryOperation(instruction, value);
            return Copies.isConversion(instruction) ? new SourceValue(made.size, value.insns) : made;
        }

        @Override
        public SourceValue naryOperation(AbstractInsnNode instruction, List<? extends SourceValue> operands) {
            SourceValue made = super.naryOperation(instruction, operands);
            boolean copiesFirst = Copies.isConversion(instruction) || Copies.prefersFirst(instruction);
            Set<AbstractInsnNode> origins = new HashSet<>(copiesFirst ? operands.get(0).insns : made.insns);
            if (Copies.hasDefault(instruction)) {
                origins.addAll(operands.get(operands.size() - 1).insns);
            }
            return new SourceValue(made.size, origins);
        }

        private SourceValue singleOr(AbstractInsnNode instruction, SourceValue value) {
            Integer single = singles.of(code.positionOf(instruction));
            return single == null ? value : new SourceValue(1, code.at(single));
        }
    }
}
