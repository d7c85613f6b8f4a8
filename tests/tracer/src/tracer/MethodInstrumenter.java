package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;

/**
 * Inserts the calls to {@link Probes}. Every probe stands before its instruction. That is exact, because
 * no access to a variable can throw, and it leaves the locals as each handler's frame expects them.
 */
final class MethodInstrumenter {
    private static final String PROBES = Type.getInternalName(Probes.class);

    private final Code code;
    private final Records records;
    private final Origins origins;
    private final Accesses accesses;
    private final Set<Integer> blockStarts;
    private final Map<Integer, Integer> jumpsOfPredicateUses;
    private final int tableSlot;
    private final Map<Integer, InsnList> probes = new HashMap<>();
    private int cellCount;

    /** Does all that can fail, before the method is changed. */
    MethodInstrumenter(ClassNode owner, MethodNode method) throws AnalyzerException {
        code = new Code(method);
        records = new Records(owner, method);
        origins = new Origins(owner, code);
        accesses = new Accesses(owner, code, origins);
        blockStarts = BasicBlocks.starts(code);
        jumpsOfPredicateUses = PredicateUses.find(code, origins, accesses);
        tableSlot = method.maxLocals;
        cellCount = accesses.cellCount();
    }

    void instrument() {
        for (int position = 0; position < code.size(); position++) {
            if (origins.isReachable(position)) {
                probeLine(position);
                probeUse(position);
                probeDefinition(position);
            }
        }
        InsnList instructions = code.method.instructions;
        probes.forEach((position, probe) -> instructions.insertBefore(code.at(position), probe));
        instructions.insert(createTable());
        StackMapFrames.repair(code, tableSlot);
    }

    private void probeLine(int position) {
        int line = code.line(position);
        if (line != Code.NO_LINE && (blockStarts.contains(position) || line != code.line(position - 1))) {
            InsnList probe = new InsnList();
            probe.add(new LdcInsnNode(records.line(line)));
            probe.add(callProbe("line", "(Ljava/lang/String;)V"));
            probesBefore(position).insert(probe);
        }
    }

    private void probeUse(int position) {
        Variable variable = accesses.usedAt(position);
        if (variable == null) {
            return;
        }
        int line = code.line(position);
        Integer jump = jumpsOfPredicateUses.get(position);
        if (jump == null) {
            addTableProbe(position, "use", variable.cell, records.pairTemplate(variable, line, "c-use"));
        } else {
            int holdingCell = cellCount++;
            addTableProbe(position, "hold", variable.cell, holdingCell);
            addTableProbe(jump, "use", holdingCell, records.pairTemplate(variable, line, "p-use"));
        }
    }

    private void probeDefinition(int position) {
        Integer cell = accesses.cellDefinedAt(position);
        if (cell != null) {
            addTableProbe(position, "define", cell, code.line(position));
        }
    }

    private void addTableProbe(int position, String name, int cell, Object argument) {
        InsnList probe = probesBefore(position);
        probe.add(new VarInsnNode(ALOAD, tableSlot));
        probe.add(new LdcInsnNode(cell));
        probe.add(new LdcInsnNode(argument));
        probe.add(callProbe(name, argument instanceof String ? "([IILjava/lang/String;)V" : "([III)V"));
    }

    private InsnList createTable() {
        InsnList prologue = new InsnList();
        prologue.add(new LdcInsnNode(cellCount));
        prologue.add(callProbe("enter", "(I)[I"));
        prologue.add(new VarInsnNode(ASTORE, tableSlot));
        return prologue;
    }

    private InsnList probesBefore(int position) {
        return probes.computeIfAbsent(position, unused -> new InsnList());
    }

    private static MethodInsnNode callProbe(String name, String descriptor) {
        return new MethodInsnNode(INVOKESTATIC, PROBES, name, descriptor, false);
    }
}
