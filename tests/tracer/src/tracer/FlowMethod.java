package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;

/** What all invocations of a method share in flow scope: its original code, and what each instruction does with values. */
final class FlowMethod {
    enum Role { PLAIN, CONVERSION, CALL, CALL_WITH_DEFAULT, CAPTURE, CAPTURED_FIELD, FIELD }

    private static final Map<Integer, FlowMethod> ALL = new ConcurrentHashMap<>();
    private static final AtomicInteger COUNT = new AtomicInteger();

    final int id = COUNT.incrementAndGet();
    final ParsedClass owner;
    final Code code;
    final Origins origins;
    final SingleOrigins singles;
    final Choices choices;
    final Reads reads;
    final boolean isWritten;
    final Set<Integer> handlers = new HashSet<>();
    final Role[] roles;
    private final Places places;
    private final Map<Object, String> names = new ConcurrentHashMap<>();

    /** Does all that can fail, before the method is changed. */
    FlowMethod(ParsedClass owner, Code code, Places places, boolean followsFields) throws AnalyzerException {
        this.owner = owner;
        this.code = code;
        this.places = places;
        origins = new Origins(owner, code);
        Accesses accesses = new Accesses(owner, code, origins, null);
        singles = new SingleOrigins(owner.name, code, PredicateUses.find(code, origins, accesses));
        choices = new Choices(owner.name, code, singles);
        isWritten = !Exclusions.excludes(owner, code.method);
        reads = new Reads(owner.name, code, accesses);
        for (TryCatchBlockNode range : code.method.tryCatchBlocks) {
            handlers.add(code.positionOf(range.handler));
        }
        roles = new Role[code.size()];
        Arrays.setAll(roles, position -> origins.isReachable(position) ? roleAt(position, followsFields) : Role.PLAIN);
        ALL.put(id, this);
    }

    static FlowMethod withId(int id) {
        return ALL.get(id);
    }

    private Role roleAt(int position, boolean followsFields) {
        if (Copies.isConversion(code.at(position))) {
            return Role.CONVERSION;
        } else if (Copies.hasDefault(code.at(position))) {
            return Role.CALL_WITH_DEFAULT;
        } else if (Lambdas.bodyOf(owner, code.at(position)) != null) {
            return Role.CAPTURE;
        } else if (code.at(position) instanceof MethodInsnNode) {
            return Agent.isTraced(((MethodInsnNode) code.at(position)).owner) ? Role.CALL : Role.PLAIN;
        } else if (code.at(position) instanceof FieldInsnNode) {
            return roleOfAccess(position, followsFields);
        }
        return Role.PLAIN;
    }

    private Role roleOfAccess(int position, boolean followsFields) {
        FieldInsnNode access = (FieldInsnNode) code.at(position);
        boolean isStatic = access.getOpcode() == GETSTATIC || access.getOpcode() == PUTSTATIC;
        if (!isStatic && !Origins.isThis(origins.operand(position, access.getOpcode() == PUTFIELD ? 1 : 0))) {
            return Role.PLAIN;
        }
        for (FieldNode field : owner.fields) {
            if (access.owner.equals(owner.name) && field.name.equals(access.name)) {
                if ((field.access & ACC_SYNTHETIC) != 0) {
                    return field.name.startsWith("val$") ? Role.CAPTURED_FIELD : Role.PLAIN;
                }
                return followsFields && !(isStatic && (field.access & ACC_FINAL) != 0) ? Role.FIELD : Role.PLAIN;
            }
        }
        return Role.PLAIN;
    }

    /** False if an operand is surely handed on. A report must decide that before it knows which method a call runs. */
    boolean mayUse(int position, int operand) {
        int opcode = code.at(position).getOpcode();
        if (roles[position] == Role.CALL) {
            return opcode == INVOKEVIRTUAL || opcode == INVOKEINTERFACE || opcode == INVOKESPECIAL && operand == 0;
        }
        return roles[position] != Role.CAPTURE && roles[position] != Role.CAPTURED_FIELD;
    }

    /** A bridge or an accessor does not count as a call. */
    int depth() {
        return isWritten ? 1 : 0;
    }

    String parameter(int slot) {
        return names.computeIfAbsent(-1 - slot, unused -> places.entry(code, slot));
    }

    String instruction(int position) {
        return names.computeIfAbsent(position, unused -> places.instruction(code, position));
    }

    String use(int position, int operand) {
        return names.computeIfAbsent(Arrays.asList(position, operand),
                unused -> anyOf(position, operand, place -> places.instruction(code, place)));
    }

    String outcome(int position, int operand, int arm) {
        return names.computeIfAbsent(Arrays.asList(position, operand, arm),
                unused -> anyOf(position, operand, place -> places.outcome(code, place, reads.jumpOn(position), arm)));
    }

    private String anyOf(int position, int operand, Function<Integer, String> name) {
        String names = reads.placesOf(position, operand).stream().map(name).collect(Collectors.joining(" "));
        // One offset can be that of a call's result, and that of a choice among the call's arguments.
        boolean isChoice = reads.isNameless(position, operand) && choices.isChoice(position, reads.depthOf(position, operand));
        return isChoice ? names.replace("@", "@?") : names;
    }
}
