package tracer;

import java.util.Collections;
import java.util.List;

/** Writes the records for the chosen values that one invocation uses. */
final class FlowUses {
    private final FlowMethod method;

    /** The operands of the last test, until it is known where its jump has led. */
    private List<FlowValue> tested = Collections.emptyList();

    private int test;

    FlowUses(FlowMethod method) {
        this.method = method;
    }

    /** Takes the operands from {@code first} up to {@code end}. */
    void add(int position, List<FlowValue> operands, int first, int end, boolean isSure) {
        for (int i = first; i < end; i++) {
            if (operands.get(i).isChosen) {
                write(operands.get(i), method.use(position, i), isSure && isWritten(position, operands, i));
                if (method.reads.jumpOn(position) != null) {
                    tested = operands;
                    test = position;
                }
            }
        }
    }

    /** As in method scope, a variable counts once it is read, even if an exception then keeps it from its instruction. */
    void addRead(int load, FlowValue value) {
        Reads.Operand operand = method.reads.operandLoadedAt(load);
        if (operand != null && method.mayUse(operand.position, operand.index)
                && (value.isChosen || method.choices.isChoice(operand.position, operand.depth))) {
            write(value, method.use(operand.position, operand.index), false);
        }
    }

    void arriveAt(int position) {
        if (tested.isEmpty() || position == test + 1 && method.reads.jumpOn(test) == position) {
            return;
        }
        int arm = BasicBlocks.arms(method.code, method.reads.jumpOn(test)).indexOf(position);
        for (int i = 0; i < tested.size(); i++) {
            if (tested.get(i).isChosen) {
                write(tested.get(i), method.outcome(test, i, arm), isWritten(test, tested, i));
            }
        }
        tested = Collections.emptyList();
    }

    private boolean isWritten(int position, List<FlowValue> operands, int index) {
        return !method.reads.isGenerated(position, operands.size() - 1 - index);
    }

    private void write(FlowValue value, String use, boolean isSure) {
        if (!method.isWritten) {
            return;
        }
        RecordLog.writeOnce(isSure && value.restarts.isEmpty() ? "flow" : "optional", value.origin, use);
        for (String restart : value.restarts) {
            RecordLog.writeOnce("optional", restart, use);
        }
    }
}
