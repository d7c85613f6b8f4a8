package tracer;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;

/** Picks the classes to trace as they load. */
public final class Agent implements ClassFileTransformer {
    private final File classesDirectory;

    private Agent(File classesDirectory) {
        this.classesDirectory = classesDirectory;
    }

    public static void premain(String options, Instrumentation instrumentation) throws IOException {
        String[] paths = options == null ? new String[0] : options.split(File.pathSeparator);
        if (paths.length != 2 || !new File(paths[0]).isDirectory()) {
            System.err.println("usage: -javaagent:tracer.jar=CLASSES_DIR" + File.pathSeparator + "OUT_DIR");
            System.exit(2);
        }
        RecordLog.open(new File(paths[1]));
        // Without the right to retransform, the JVM keeps the probes when Mockito retransforms a class.
        instrumentation.addTransformer(new Agent(new File(paths[0])), false);
    }

    @Override
    public byte[] transform(
            ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
        if (loader == null || name == null || !new File(classesDirectory, name + ".class").isFile()) {
            return null;
        }
        try {
            return ClassInstrumenter.instrument(bytes);
        } catch (RuntimeException | LinkageError e) {
            // The JVM would swallow this, and the class would seem never to have run.
            System.err.println("tracer: cannot instrument " + name + ": " + e);
            return null;
        }
    }
}
