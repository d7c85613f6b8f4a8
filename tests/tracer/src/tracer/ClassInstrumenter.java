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

    static byte[] instrument(byte[] original) {
        Set<String> tooLarge = new HashSet<>();
        while (true) {
            try {
                return instrumentAllBut(tooLarge, original);
            } catch (MethodTooLargeException e) {
                if (!tooLarge.add(e.getMethodName() + e.getDescriptor())) {
                    return skipAll(original);
                }
            } catch (ClassTooLargeException e) {
                return skipAll(original);
            }
        }
    }

    private static byte[] instrumentAllBut(Set<String> tooLarge, byte[] original) {
        ClassNode owner = read(original);
        for (MethodNode method : owner.methods) {
            if (Exclusions.excludes(owner, method)) {
                continue;
            }
            if (tooLarge.contains(method.name + method.desc)) {
                reportSkipped(owner, method);
                continue;
            }
            try {
                new MethodInstrumenter(owner, method).instrument();
            } catch (AnalyzerException e) {
                reportSkipped(owner, method);
            }
        }
        // Frames are extended, never recomputed: that would load classes.
        ClassWriter writer = new ClassWriter(new ClassReader(original), ClassWriter.COMPUTE_MAXS);
        owner.accept(writer);
        return writer.toByteArray();
    }

    private static byte[] skipAll(byte[] original) {
        ClassNode owner = read(original);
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

    private static ClassNode read(byte[] bytes) {
        ClassNode owner = new ClassNode();
        new ClassReader(bytes).accept(owner, ClassReader.EXPAND_FRAMES);
        return owner;
    }
}
