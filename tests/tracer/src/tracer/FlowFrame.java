package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.Frame;
import org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.objectweb.asm.tree.analysis.SourceValue;

/**
 * One invocation in flow scope. Before each instruction runs, ASM's interpreter runs it on a second frame, whose locals
 * and operands are {@link FlowValue}s. What is known only afterwards, such as a call's result, waits for the next step.
 */
public final class FlowFrame {
    /** The frame that made the thread's innermost call. */
    private static final ThreadLocal<FlowFrame> CALLER = new ThreadLocal<>();

    private static final ThreadLocal<FlowValue[]> OPENED_CLOSURE = new ThreadLocal<>();

    private final FlowMethod method;
    private final Frame<SourceValue> shadows;
    private final Steps steps = new Steps();
    private final FlowUses uses;
    private final FlowFrame outer = CALLER.get();
    private final Map<String, FlowValue> earlyWrites = new HashMap<>();
    private FlowCall incoming;
    private Object self;

    private int position;
    private Object[] shown;
    private FlowCall outgoing;
    private FlowValue[] captured;
    private Runnable ending;

    private FlowFrame(FlowMethod method) {
        this.method = method;
        shadows = new Frame<>(method.code.method.maxLocals, method.code.method.maxStack);
        uses = new FlowUses(method);
    }

    public static FlowFrame enter(Object[] parameters, int id) {
        FlowFrame frame = new FlowFrame(FlowMethod.withId(id));
        frame.receive(parameters);
        return frame;
    }

    private void receive(Object[] parameters) {
        boolean isStatic = (method.code.method.access & ACC_STATIC) != 0;
        self = isStatic ? null : parameters[0];
        if (outer != null && outer.outgoing != null && outer.outgoing.enters(method, parameters)) {
            incoming = outer.outgoing;
        }
        FlowValue[] closure = OPENED_CLOSURE.get();
        OPENED_CLOSURE.set(null);
        Type[] types = FlowInstrumenter.operands(method.code.method.desc, isStatic);
        int slot = 0;
        for (int i = 0; i < types.length; slot += types[i++].getSize()) {
            FlowValue value = new FlowValue(types[i].getSize(), method.parameter(slot));
            if (incoming != null && i >= incoming.firstArgument()) {
                value = incoming.argument(i, value, parameters[i]);
            } else if (closure != null && i < closure.length) {
                value = closure[i].asCapture(value);
            }
            shadows.setLocal(slot, value);
        }
    }

    /** Gives the real operands of the call or return that is next. */
    public void show(Object[] values) {
        shown = values;
    }

    public void showResult(Object[] result) {
        shadows.push(outgoing.result((FlowValue) shadows.pop(), result[0]));
    }

    public void step(int next) throws AnalyzerException {
        uses.arriveAt(next);
        if (method.handlers.contains(next)) {
            shadows.clearStack();
            shadows.push(new FlowValue(1, method.instruction(next)));
        } else if (ending != null) {
            ending.run();
        }
        outgoing = null;
        ending = null;
        position = next;
        AbstractInsnNode instruction = method.code.at(position);
        shadows.execute(instruction, steps);
        if (IRETURN <= instruction.getOpcode() && instruction.getOpcode() <= RETURN) {
            CALLER.set(outer);
        }
    }

    /** The shadows of the lambda that is being made. */
    public Object captured() {
        return captured;
    }

    public static void openClosure(Object captured) {
        OPENED_CLOSURE.set((FlowValue[]) captured);
    }

    /** A constructor cannot show its object before {@code super(...)} has returned. */
    public void constructed(Object object) {
        self = object;
        earlyWrites.forEach((field, value) -> Heap.store(object, field, value));
    }

    /** Does with its operands what the instruction at {@code position} does, and gives its result. */
    private FlowValue execute(SourceValue made, List<? extends SourceValue> taken) {
        FlowValue anew = new FlowValue(made.size, method.instruction(position));
        FlowMethod.Role role = method.roles[position];
        if (role == FlowMethod.Role.CONVERSION) {
            return ((FlowValue) taken.get(0)).copy(made.size);
        }
        List<FlowValue> operands = new ArrayList<>();
        for (SourceValue operand : taken) {
            operands.add(marked((FlowValue) operand, taken.size() - 1 - operands.size()));
        }
        AbstractInsnNode instruction = method.code.at(position);
        if (role == FlowMethod.Role.CALL || role == FlowMethod.Role.CALL_WITH_DEFAULT) {
            call((MethodInsnNode) instruction, operands);
        } else if (role == FlowMethod.Role.CAPTURE) {
            captured = operands.toArray(new FlowValue[0]);
        } else if (role == FlowMethod.Role.FIELD || role == FlowMethod.Role.CAPTURED_FIELD) {
            // A write is a use if nothing reads the field.
            uses.add(position, operands, 0, operands.size(), false);
            ending = () -> access((FieldInsnNode) instruction, operands, role);
        } else if (IRETURN <= instruction.getOpcode() && instruction.getOpcode() <= ARETURN) {
            if (incoming != null) {
                incoming.answer(operands.get(0), shown[0]);
            }
        } else {
            uses.add(position, operands, 0, operands.size(), true);
        }
        return anew;
    }

    private FlowValue marked(FlowValue operand, int depth) {
        AbstractInsnNode instruction = method.code.at(position);
        boolean isStep = instruction.getOpcode() == IINC;
        if (isStep && method.singles.of(position) != null) {
            return new FlowValue(1, method.instruction(method.singles.of(position)));
        }
        FlowValue marked = operand.copy(operand.size);
        marked.isChosen |= isStep
                ? method.choices.isChoiceInLocal(position, method.code.slot(position))
                : method.choices.isChoice(position, depth);
        return marked;
    }

    private void call(MethodInsnNode instruction, List<FlowValue> operands) {
        outgoing = new FlowCall(method, instruction, operands, shown);
        if (method.roles[position] == FlowMethod.Role.CALL) {
            CALLER.set(this);
            uses.add(position, operands, 0, outgoing.firstArgument(), true);
            if (method.mayUse(position, outgoing.firstArgument())) {
                uses.add(position, operands, outgoing.firstArgument(), operands.size(), false);
            }
        } else if (!Copies.prefersFirst(instruction)) {
            uses.add(position, operands, 0, operands.size() - 1, true);
        }
    }

    /** Runs after the instruction, which may have initialised the class. */
    private void access(FieldInsnNode access, List<FlowValue> operands, FlowMethod.Role role) {
        String field = access.owner.replace('/', '.') + "." + access.name;
        Object object = access.getOpcode() == GETSTATIC || access.getOpcode() == PUTSTATIC ? Heap.STATICS : self;
        if (access.getOpcode() == GETFIELD || access.getOpcode() == GETSTATIC) {
            FlowValue stored = Heap.load(object, field);
            if (stored != null) {
                FlowValue anew = (FlowValue) shadows.pop();
                shadows.push(role == FlowMethod.Role.FIELD ? stored.asField(anew) : stored.asCapture(anew));
            }
        } else if (object == null) {
            earlyWrites.put(field, operands.get(operands.size() - 1));
        } else {
            Heap.store(object, field, operands.get(operands.size() - 1));
        }
    }

    /** The superclass only supplies the sizes of results. */
    private final class Steps extends SourceInterpreter {
        Steps() {
            super(ASM9);
        }

        @Override
        public SourceValue newOperation(AbstractInsnNode instruction) {
            return singleOr(execute(super.newOperation(instruction), Collections.emptyList()));
        }

        @Override
        public SourceValue copyOperation(AbstractInsnNode instruction, SourceValue value) {
            FlowValue copy = singleOr((FlowValue) value);
            uses.addRead(position, copy);
            return copy;
        }

        @Override
        public SourceValue unaryOperation(AbstractInsnNode instruction, SourceValue value) {
            return execute(super.unaryOperation(instruction, value), Collections.singletonList(value));
        }

        @Override
        public SourceValue binaryOperation(AbstractInsnNode instruction, SourceValue left, SourceValue right) {
            return execute(super.binaryOperation(instruction, left, right), Arrays.asList(left, right));
        }

        @Override
        public SourceValue ternaryOperation(
                AbstractInsnNode instruction, SourceValue array, SourceValue index, SourceValue element) {
            return execute(element, Arrays.asList(array, index, element));
        }

        @Override
        public SourceValue naryOperation(AbstractInsnNode instruction, List<? extends SourceValue> operands) {
            return execute(super.naryOperation(instruction, operands), operands);
        }

        private FlowValue singleOr(FlowValue value) {
            Integer single = method.singles.of(position);
            return single == null ? value : new FlowValue(1, method.instruction(single));
        }
    }
}
