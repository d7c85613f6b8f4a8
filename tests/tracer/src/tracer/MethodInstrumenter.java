package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;

/**
 * Inserts the calls to {@link Invocation}. The probes of a variable stand before their instruction. That is
 * exact, because such an access cannot throw, and it leaves the locals as each handler's frame expects them.
 */
final class MethodInstrumenter {
    private final ParsedClass owner;
    private final Code code;
    private final Records records;
    private final boolean isClassScope;
    private final Origins origins;
    private final Accesses accesses;
    private final Set<Integer> blockStarts;
    private final Map<Integer, Integer> jumpsOfPredicateUses;
    private final Map<Integer, Map<Integer, Integer>> argumentsOfCalls;
    private final int invocationSlot;
    private final Map<Integer, InsnList> probesBefore = new HashMap<>();
    private final Map<Integer, InsnList> probesAfter = new HashMap<>();
    private int cellCount;

    /** Does all that can fail, before the method is changed. {@code fields} is null in method scope. */
    MethodInstrumenter(ParsedClass owner, MethodNode method, ProjectFields fields) throws AnalyzerException {
        this.owner = owner;
        code = new Code(method);
        records = new Records(owner, method);
        isClassScope = fields != null;
        origins = new Origins(owner, code);
        accesses = new Accesses(owner, code, origins, fields);
        blockStarts = BasicBlocks.starts(code);
        jumpsOfPredicateUses = PredicateUses.find(code, origins, accesses);
        argumentsOfCalls = isClassScope ? Arguments.find(owner, code, accesses) : Collections.emptyMap();
        invocationSlot = method.maxLocals;
        cellCount = accesses.cellCount();
    }

    void instrument() {
        for (int position = 0; position < code.size(); position++) {
            if (origins.isReachable(position)) {
                probeLine(position);
                probeArrival(position);
                if (accesses.followedAt(position) == null) {
                    probeUse(position, before(position));
                    probeDefinition(position);
                } else {
                    probeField(position, accesses.followedAt(position));
                }
            }
        }
        argumentsOfCalls.forEach(this::probeCall);
        InsnList instructions = code.method.instructions;
        probesBefore.forEach((position, probe) -> instructions.insertBefore(code.at(position), probe));
        probesAfter.forEach((position, probe) -> instructions.insert(code.at(position), probe));
        instructions.insert(prologue());
    }

    private void probeLine(int position) {
        int line = code.line(position);
        if (line != Code.NO_LINE && (blockStarts.contains(position) || line != code.line(position - 1))) {
            before(position).insert(Bytecode.call(Invocation.class, "line", records.line(line)));
        }
    }

    private void probeArrival(int position) {
        if (isClassScope && blockStarts.contains(position)) {
            before(position).insert(Bytecode.call(Invocation.class, "arrive", invocation(), owner.offset(code, position)));
        }
    }

    private void probeUse(int position, InsnList probes) {
        Variable variable = accesses.usedAt(position);
        if (variable == null) {
            return;
        }
        int line = code.line(position);
        Integer jump = jumpsOfPredicateUses.get(position);
        if (jump == null) {
            probes.add(probe("use", variable.cell, records.pairTemplate(variable, line, "c-use")));
            return;
        }
        int holdingCell = cellCount++;
        probes.add(probe("hold", variable.cell, holdingCell));
        before(jump).add(probe("use", holdingCell, records.pairTemplate(variable, line, "p-use")));
        if (isClassScope) {
            before(jump).add(probe("decide", holdingCell, records.edgeTemplate(variable, line, owner.offset(code, jump))));
        }
    }

    private void probeDefinition(int position) {
        Integer cell = accesses.cellDefinedAt(position);
        if (cell != null) {
            before(position).add(probe("define", cell, records.definition(code.line(position))));
        }
    }

    private void probeField(int position, FieldAccess access) {
        int slot = UntracedWrites.freeSlot(code.method);
        before(position).add(access.saveObject(slot));
        if (access.reads) {
            // The instruction may initialise the class of a static field, and so write it.
            InsnList probes = access.isStatic ? after(position) : before(position);
            int cell = accesses.usedAt(position).cell;
            probes.add(Bytecode.call(Invocation.class, "holdField", invocation(), cell, access.loadObject(slot), access.field));
            probeUse(position, probes);
        }
        if (access.writes) {
            after(position).add(access.recordWrite(slot, records.definition(code.line(position))));
        }
    }

    private void probeCall(int position, Map<Integer, Integer> loadsBySlot) {
        MethodInsnNode call = (MethodInsnNode) code.at(position);
        String caller = owner.name.replace('/', '.') + "." + code.method.name;
        before(position).add(Bytecode.call(Call.class, "begin", caller, owner.name + "." + call.name + call.desc));
        loadsBySlot.forEach((slot, load) -> {
            int holdingCell = cellCount++;
            before(load).add(probe("hold", accesses.usedAt(load).cell, holdingCell));
            before(position).add(probe("pass", holdingCell, slot));
        });
    }

    private InsnList prologue() {
        String method = owner.name + "." + code.method.name + code.method.desc;
        InsnList prologue = Bytecode.call(Invocation.class, "enter", cellCount, records.entry(), method);
        prologue.add(new VarInsnNode(ASTORE, invocationSlot));
        return prologue;
    }

    private InsnList probe(String name, int cell, Object argument) {
        return Bytecode.call(Invocation.class, name, invocation(), cell, argument);
    }

    private VarInsnNode invocation() {
        return new VarInsnNode(ALOAD, invocationSlot);
    }

    private InsnList before(int position) {
        return probesBefore.computeIfAbsent(position, unused -> new InsnList());
    }

    private InsnList after(int position) {
        return probesAfter.computeIfAbsent(position, unused -> new InsnList());
    }
}
