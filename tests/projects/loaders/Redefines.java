import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.ProtectionDomain;

/** A Java agent that treats Till as mocking libraries and debuggers do, and then runs it. */
public final class Redefines implements ClassFileTransformer {
    private static Instrumentation instrumentation;
    private static byte[] current;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
        given.addTransformer(new Redefines(), true);
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if ("shop/Till".equals(name)) {
            current = bytes;
        }
        return null;
    }

    public static void main(String[] arguments) throws Exception {
        Class<?> till = Class.forName("shop.Till");
        instrumentation.retransformClasses(till);
        if (arguments[0].equals("from-disk")) {
            current = Files.readAllBytes(Paths.get("classes/shop/Till.class"));
        }
        if (!arguments[0].equals("retransform")) {
            instrumentation.redefineClasses(new ClassDefinition(till, current));
        }
        till.getMethod("main", String[].class).invoke(null, (Object) new String[] {"9"});
    }
}
