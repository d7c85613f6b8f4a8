package tracer;

import java.util.HashSet;
import java.util.List;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.objectweb.asm.tree.analysis.SourceValue;

/**
 * How uses flow through instructions. A value's {@code insns} are the uses that went into it; the
 * superclass only supplies the sizes of results.
 */
final class UseFlow extends SourceInterpreter {
    private final Code code;
    private final Origins origins;
    private final Accesses accesses;

    UseFlow(Code code, Origins origins, Accesses accesses) {
        super(ASM9);
        this.code = code;
        this.origins = origins;
        this.accesses = accesses;
    }

    @Override
    public SourceValue newOperation(AbstractInsnNode instruction) {
        return result(instruction, super.newOperation(instruction).size);
    }

    @Override
    public SourceValue copyOperation(AbstractInsnNode instruction, SourceValue value) {
        int position = code.positionOf(instruction);
        boolean cutsFlow =
                accesses.usedAt(position) != null || accesses.isGeneratedLoad(position) || startsForEach(position);
        return cutsFlow ? result(instruction, value.size) : value;
    }

    @Override
    public SourceValue unaryOperation(AbstractInsnNode instruction, SourceValue value) {
        return result(instruction, super.unaryOperation(instruction, value).size, value);
    }

    @Override
    public SourceValue binaryOperation(AbstractInsnNode instruction, SourceValue left, SourceValue right) {
        return result(instruction, super.binaryOperation(instruction, left, right).size, left, right);
    }

    @Override
    public SourceValue ternaryOperation(
            AbstractInsnNode arrayStore, SourceValue array, SourceValue index, SourceValue element) {
        if (Origins.isFresh(origins.operand(code.positionOf(arrayStore), 2))) {
            array.insns.addAll(element.insns);
        }
        return null;
    }

    @Override
    public SourceValue naryOperation(AbstractInsnNode instruction, List<? extends SourceValue> operands) {
        int size = super.naryOperation(instruction, operands).size;
        SourceValue result = result(instruction, size, operands.toArray(new SourceValue[0]));
        int position = code.positionOf(instruction);
        if (code.calls(position, "<init>") && Origins.isFresh(origins.operand(position, operands.size() - 1))) {
            operands.get(0).insns.addAll(result.insns);
        }
        return result;
    }

    /**
     * Whether this stores the iterator or the length of a for-each. If the body never repeats, nothing
     * jumps back, and the hidden test is in the same block as the load of the collection.
     */
    private boolean startsForEach(int position) {
        if (code.calls(position - 1, "iterator") && code.matches(position, ASTORE, ALOAD)) {
            return code.calls(position + 2, "hasNext");
        }
        return code.matches(position - 1, ARRAYLENGTH, ISTORE, ICONST_0, ISTORE, ILOAD, ILOAD, IF_ICMPGE);
    }

    private SourceValue result(AbstractInsnNode instruction, int size, SourceValue... operands) {
        SourceValue result = new SourceValue(size, new HashSet<>());
        for (SourceValue operand : operands) {
            result.insns.addAll(operand.insns);
        }
        if (accesses.usedAt(code.positionOf(instruction)) != null) {
            result.insns.add(instruction);
        }
        return result;
    }
}
