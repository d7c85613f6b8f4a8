package tracer;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;

/** Picks the classes to trace as they load. */
public final class Agent implements ClassFileTransformer {
    private static File classesDirectory;

    private final boolean isClassScope;
    private final boolean tracesFlows;

    private Agent(String scopes) {
        isClassScope = !scopes.startsWith("method");
        tracesFlows = scopes.endsWith(",flow");
    }

    public static void premain(String options, Instrumentation instrumentation) throws IOException {
        String[] words = options == null ? new String[0] : options.split(File.pathSeparator);
        if (words.length != 3 || !words[2].matches("(method|class)(,flow)?|context") || !new File(words[0]).isDirectory()) {
            System.err.println(String.join(File.pathSeparator, "usage: -javaagent:tracer.jar=CLASSES_DIR", "OUT_DIR", "SCOPE"));
            System.exit(2);
        }
        classesDirectory = new File(words[0]);
        RecordLog.open(new File(words[1]));
        Stacks.classesDirectory = words[2].equals("context") ? classesDirectory : null;
        // Without the right to retransform, the JVM keeps the probes when Mockito retransforms a class.
        instrumentation.addTransformer(new Agent(words[2]), false);
    }

    static boolean isTraced(String internalName) {
        return new File(classesDirectory, internalName + ".class").isFile();
    }

    @Override
    public byte[] transform(
            ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
        if (loader == null || name == null) {
            return null;
        }
        try {
            ProjectFields fields = isClassScope ? new ProjectFields(classesDirectory, loader) : null;
            if (isTraced(name)) {
                return ClassInstrumenter.instrument(bytes, fields, tracesFlows);
            }
            return isClassScope ? ClassInstrumenter.watchWrites(bytes, fields) : null;
        } catch (RuntimeException | LinkageError e) {
            // The JVM would swallow this, and the class would seem never to have run.
            System.err.println("tracer: cannot instrument " + name + ": " + e);
            return null;
        }
    }
}
