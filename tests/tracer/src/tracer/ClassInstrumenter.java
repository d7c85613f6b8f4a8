package tracer;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassTooLargeException;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;

/** Rewrites a class, leaving out and reporting the methods that cannot take probes. */
final class ClassInstrumenter {
    private ClassInstrumenter() {}

    /** {@code fields} is null in method scope. */
    static byte[] instrument(byte[] original, ProjectFields fields, boolean tracesFlows) {
        Set<String> tooLarge = new HashSet<>();
        while (true) {
            try {
                return instrumentAllBut(tooLarge, original, fields, tracesFlows);
            } catch (MethodTooLargeException e) {
                if (!tooLarge.add(e.getMethodName() + e.getDescriptor())) {
                    return skipAll(original);
                }
            } catch (ClassTooLargeException e) {
                return skipAll(original);
            }
        }
    }

    /** For a class outside the project. Null if it writes none of the project's fields. */
    static byte[] watchWrites(byte[] original, ProjectFields fields) {
        ClassNode owner = new ParsedClass(original);
        boolean writes = false;
        for (MethodNode method : owner.methods) {
            writes |= UntracedWrites.probeAssignments(method, fields) | UntracedWrites.probeReflection(method);
        }
        return writes ? write(owner, original) : null;
    }

    private static byte[] instrumentAllBut(Set<String> tooLarge, byte[] original, ProjectFields fields, boolean tracesFlows) {
        ParsedClass owner = new ParsedClass(original);
        Places places = tracesFlows ? new Places(owner) : null;
        for (MethodNode method : new ArrayList<>(owner.methods)) {
            if (tooLarge.contains(method.name + method.desc)) {
                reportSkipped(owner, method);
                continue;
            }
            try {
                instrument(owner, method, fields, places);
            } catch (AnalyzerException e) {
                reportSkipped(owner, method);
            }
        }
        return write(owner, original);
    }

    /** {@code places} is null unless flow scope is traced. */
    private static void instrument(ParsedClass owner, MethodNode method, ProjectFields fields, Places places)
            throws AnalyzerException {
        Code code = new Code(method);
        boolean tracesFlows = places != null && code.size() > 0;
        FlowMethod flow = tracesFlows ? new FlowMethod(owner, places.code(method), places, fields != null) : null;
        Constructors constructors = fields == null ? null : new Constructors(owner, method);
        boolean isWritten = !Exclusions.excludes(owner, method);
        if (isWritten) {
            new MethodInstrumenter(owner, method, fields).instrument();
        } else if (fields != null && !ProjectFields.isAccessor(method)) {
            UntracedWrites.probeAssignments(method, fields);
        }
        if (fields != null) {
            UntracedWrites.probeReflection(method);
            constructors.probe();
        }
        if (flow != null) {
            new FlowInstrumenter(flow).instrument();
        }
        Object invocation = isWritten ? Type.getInternalName(Invocation.class) : Opcodes.TOP;
        if (flow != null) {
            StackMapFrames.repair(code, Arrays.asList(invocation, Type.getInternalName(FlowFrame.class)));
        } else if (isWritten) {
            StackMapFrames.repair(code, Arrays.asList(invocation));
        }
    }

    private static byte[] write(ClassNode owner, byte[] original) {
        // Frames are extended, never recomputed: that would load classes.
        ClassWriter writer = new ClassWriter(new ClassReader(original), ClassWriter.COMPUTE_MAXS);
        owner.accept(writer);
        return writer.toByteArray();
    }

    private static byte[] skipAll(byte[] original) {
        ClassNode owner = new ParsedClass(original);
        for (MethodNode method : owner.methods) {
            if (!Exclusions.excludes(owner, method)) {
                reportSkipped(owner, method);
            }
        }
        return original;
    }

    private static void reportSkipped(ClassNode owner, MethodNode method) {
        RecordLog.writeOnce(new Records(owner, method).skipped());
    }
}
