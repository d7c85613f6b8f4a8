package tracer;

import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassTooLargeException;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;

/** Rewrites a class, leaving out and reporting the methods that cannot take probes. */
final class ClassInstrumenter {
    private ClassInstrumenter() {}

    /** {@code fields} is null in method scope. */
    static byte[] instrument(byte[] original, ProjectFields fields) {
        Set<String> tooLarge = new HashSet<>();
        while (true) {
            try {
                return instrumentAllBut(tooLarge, original, fields);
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

    private static byte[] instrumentAllBut(Set<String> tooLarge, byte[] original, ProjectFields fields) {
        ParsedClass owner = new ParsedClass(original);
        for (MethodNode method : owner.methods) {
            if (tooLarge.contains(method.name + method.desc)) {
                reportSkipped(owner, method);
                continue;
            }
            try {
                instrument(owner, method, fields);
            } catch (AnalyzerException e) {
                reportSkipped(owner, method);
            }
        }
        return write(owner, original);
    }

    private static void instrument(ParsedClass owner, MethodNode method, ProjectFields fields) throws AnalyzerException {
        Constructors constructors = fields == null ? null : new Constructors(owner, method);
        if (!Exclusions.excludes(owner, method)) {
            new MethodInstrumenter(owner, method, fields).instrument();
        } else if (fields != null && !ProjectFields.isAccessor(method)) {
            UntracedWrites.probeAssignments(method, fields);
        }
        if (fields != null) {
            UntracedWrites.probeReflection(method);
            constructors.probe();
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
