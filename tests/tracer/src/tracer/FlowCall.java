package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.util.List;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** A call that is under way, with the real value and the shadow of each operand and of its result. */
final class FlowCall {
    private final List<FlowValue> operands;
    private final FlowMethod caller;
    private final MethodInsnNode instruction;
    private final Object[] realOperands;
    private FlowMethod callee;
    private boolean hasChangedArgument;
    private FlowValue result;
    private Object realResult;

    FlowCall(FlowMethod caller, MethodInsnNode instruction, List<FlowValue> operands, Object[] realOperands) {
        this.caller = caller;
        this.instruction = instruction;
        this.operands = operands;
        this.realOperands = realOperands;
    }

    /** Whether the call has led to this method, directly or through a proxy. */
    boolean enters(FlowMethod entered, Object[] parameters) {
        MethodNode method = entered.code.method;
        if (callee != null || !method.name.equals(instruction.name) || !method.desc.equals(instruction.desc)
                || parameters.length != realOperands.length) {
            return false;
        }
        // After an exception, nothing has told this call that it is over.
        if (firstArgument() > 0 && parameters[0] != realOperands[0] && !isCallerOnStack()) {
            return false;
        }
        callee = entered;
        for (int i = firstArgument(); i < parameters.length; i++) {
            hasChangedArgument |= operands.get(i).isChosen && !keeps(i, parameters[i]);
        }
        return true;
    }

    int firstArgument() {
        return instruction.getOpcode() == INVOKESTATIC ? 0 : 1;
    }

    /** {@code anew} is the parameter as an origin of its own. */
    FlowValue argument(int index, FlowValue anew, Object real) {
        return keeps(index, real) ? acrossProxy(operands.get(index).asArgument(anew, callee.depth()), anew) : anew;
    }

    private boolean keeps(int index, Object real) {
        return isSame(FlowInstrumenter.operands(instruction.desc, firstArgument() == 0)[index], realOperands[index], real);
    }

    private FlowValue acrossProxy(FlowValue value, FlowValue anew) {
        return hasChangedArgument ? value.orElse(anew) : value;
    }

    void answer(FlowValue shadow, Object real) {
        result = shadow;
        realResult = real;
    }

    /** {@code anew} is the result as an origin of its own. */
    FlowValue result(FlowValue anew, Object real) {
        Type type = Type.getReturnType(instruction.desc);
        if (!Copies.hasDefault(instruction)) {
            boolean isKept = result != null && isSame(type, realResult, real);
            return isKept ? acrossProxy(result.asResult(anew, callee.depth()), anew) : anew;
        }
        int last = operands.size() - 1;
        if (isSame(type, realOperands[last], real)) {
            return operands.get(last).copy(anew.size);
        }
        return Copies.prefersFirst(instruction) ? operands.get(0).copy(anew.size) : anew;
    }

    private static boolean isSame(Type type, Object first, Object second) {
        return type.getSort() < Type.ARRAY ? first.equals(second) : first == second;
    }

    private boolean isCallerOnStack() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (frame.getMethodName().equals(caller.code.method.name)
                    && frame.getClassName().equals(caller.owner.name.replace('/', '.'))) {
                return true;
            }
        }
        return false;
    }
}
