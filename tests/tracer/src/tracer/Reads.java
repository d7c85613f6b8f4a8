package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.Frame;
import org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.objectweb.asm.tree.analysis.SourceValue;

/**
 * Where a report puts a use of flow scope: at the read of its variable, or at the call or the read of a field that gives
 * the value. A value with no one such place, as that of {@code ?:}, stands at the instruction that takes it. The reads of
 * one variable on one line of one block are one use, which may stand at any of them.
 */
final class Reads {
    private final Code code;
    private final Accesses accesses;
    private final List<Frame<SourceValue>> plainFrames;
    private final TreeSet<Integer> blockStarts;
    private final Map<Integer, List<? extends SourceValue>> operandsByPosition = new HashMap<>();
    private final Map<List<Integer>, Set<Integer>> placesByOperand = new HashMap<>();
    private final Map<Integer, Operand> operandsByLoad = new HashMap<>();

    /** {@code index} counts from the deepest operand of the instruction, and {@code depth} from the top of the stack. */
    static final class Operand {
        final int position;
        final int index;
        final int depth;

        Operand(int position, int index, int depth) {
            this.position = position;
            this.index = index;
            this.depth = depth;
        }
    }

    Reads(String owner, Code code, Accesses accesses) throws AnalyzerException {
        this.code = code;
        this.accesses = accesses;
        plainFrames = Choices.analyze(owner, code, new SourceInterpreter());
        blockStarts = new TreeSet<>(BasicBlocks.starts(code));
        Choices.analyze(owner, code, new Pushers());
        Map<List<Object>, Set<Integer>> uses = new HashMap<>();
        operandsByPosition.forEach((position, operands) -> {
            for (int i = 0; i < operands.size(); i++) {
                int place = place(position, operands.get(i).insns);
                Object name = place == position && !code.matches(position, IINC) ? null : nameAt(place);
                List<Object> use = Arrays.asList(blockStarts.floor(position), code.line(place), name, jumpOn(position));
                Set<Integer> places = uses.computeIfAbsent(use, unused -> new TreeSet<>());
                places.add(place);
                placesByOperand.put(Arrays.asList(position, i), places);
                if (readsVariable(place) && blockStarts.floor(place).equals(blockStarts.floor(position))) {
                    operandsByLoad.put(place, new Operand(position, i, operands.size() - 1 - i));
                }
            }
        });
    }

    Set<Integer> placesOf(int position, int operand) {
        return placesByOperand.getOrDefault(Arrays.asList(position, operand), Collections.singleton(position));
    }

    /** Whether several expressions can give an operand. */
    boolean isNameless(int position, int operand) {
        List<? extends SourceValue> operands = operandsByPosition.get(position);
        if (operands == null || code.matches(position, IINC)) {
            return false;
        }
        Set<AbstractInsnNode> pushers = operands.get(operand).insns;
        return pushers.size() > 1 || pushers.stream().anyMatch(pusher -> pusher.getOpcode() == ASTORE);
    }

    int depthOf(int position, int operand) {
        return operandsByPosition.get(position).size() - 1 - operand;
    }

    /** What the read of a variable becomes later in its block, or null. */
    Operand operandLoadedAt(int position) {
        return operandsByLoad.get(position);
    }

    /** Whether only the compiler reads an operand. Its first look at what a {@code for} or a switch has parked is the use. */
    boolean isGenerated(int position, int depth) {
        Frame<SourceValue> frame = plainFrames.get(position);
        if (frame == null || code.matches(position, IINC)) {
            return false;
        }
        Set<AbstractInsnNode> pushers = frame.getStack(frame.getStackSize() - 1 - depth).insns;
        if (pushers.size() != 1) {
            return false;
        }
        int pusher = code.positionOf(pushers.iterator().next());
        boolean isFirstLook = code.matches(pusher - 1, ASTORE, ALOAD, ARRAYLENGTH)
                || code.matches(pusher - 3, ASTORE, ICONST_M1, ISTORE, ALOAD);
        return isLoad(pusher) && (accesses.isGeneratedLoad(pusher) || code.loadsTemporary(pusher) && !isFirstLook);
    }

    /** The jump that tests the operands of an instruction directly, or null. */
    Integer jumpOn(int position) {
        int opcode = code.at(position).getOpcode();
        int jump = LCMP <= opcode && opcode <= DCMPG || opcode == INSTANCEOF ? position + 1 : position;
        return BasicBlocks.arms(code, jump).size() > 1 ? Integer.valueOf(jump) : null;
    }

    private int place(int position, Set<AbstractInsnNode> pushers) {
        AbstractInsnNode parking = pushers.stream().filter(store -> store.getOpcode() == ASTORE).findAny().orElse(null);
        if (parking == null && pushers.size() != 1 || code.matches(position, IINC)) {
            return position;
        }
        int pusher = code.positionOf(parking != null ? parking : pushers.iterator().next());
        return readsVariable(pusher) || blockStarts.floor(pusher).equals(blockStarts.floor(position)) ? pusher : position;
    }

    private Object nameAt(int position) {
        AbstractInsnNode instruction = code.at(position);
        if (instruction instanceof FieldInsnNode) {
            return ((FieldInsnNode) instruction).name;
        }
        return readsVariable(position) || code.matches(position, IINC) ? code.slot(position) : instruction;
    }

    private boolean readsVariable(int position) {
        return isLoad(position) && !code.loadsTemporary(position);
    }

    private boolean isLoad(int position) {
        return ILOAD <= code.at(position).getOpcode() && code.at(position).getOpcode() <= ALOAD;
    }

    /** A value's {@code insns} are the instructions that may have pushed it, or that parked it after a choice. */
    private final class Pushers extends SourceInterpreter {
        Pushers() {
            super(ASM9);
        }

        @Override
        public SourceValue copyOperation(AbstractInsnNode instruction, SourceValue value) {
            boolean parksChoice = instruction.getOpcode() == ASTORE && value.insns.size() != 1;
            return parksChoice || readsVariable(code.positionOf(instruction)) ? super.copyOperation(instruction, value) : value;
        }

        @Override
        public SourceValue unaryOperation(AbstractInsnNode instruction, SourceValue value) {
            return take(instruction, super.unaryOperation(instruction, value), Collections.singletonList(value));
        }

        @Override
        public SourceValue binaryOperation(AbstractInsnNode instruction, SourceValue left, SourceValue right) {
            return take(instruction, super.binaryOperation(instruction, left, right), Arrays.asList(left, right));
        }

        @Override
        public SourceValue ternaryOperation(
                AbstractInsnNode instruction, SourceValue array, SourceValue index, SourceValue element) {
            return take(instruction, element, Arrays.asList(array, index, element));
        }

        @Override
        public SourceValue naryOperation(AbstractInsnNode instruction, List<? extends SourceValue> operands) {
            return take(instruction, super.naryOperation(instruction, operands), operands);
        }

        private SourceValue take(AbstractInsnNode instruction, SourceValue made, List<? extends SourceValue> operands) {
            if (Copies.isConversion(instruction)) {
                return new SourceValue(made.size, operands.get(0).insns);
            }
            operandsByPosition.put(code.positionOf(instruction), operands);
            return Copies.hasDefault(instruction) ? merge(made, operands.get(operands.size() - 1)) : made;
        }
    }
}
