import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;

/** Runs Till from each of the given files, in a loader of its own. It is not itself measured. */
final class Loads {
    /** Delegates only {@code java.*}, as OSGi does, and gives a class neither a name nor a location. */
    static final class Isolating extends ClassLoader {
        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("java.")) {
                throw new ClassNotFoundException(name);
            }
            return Class.forName(name, false, null);
        }

        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    private Loads() {}

    private static WeakReference<ClassLoader> run(byte[] bytes, String count) throws Exception {
        Isolating loader = new Isolating();
        Method main = loader.define(bytes).getMethod("main", String[].class);
        main.invoke(null, (Object) new String[] {count});
        return new WeakReference<>(loader);
    }

    /** Each argument is FILE:COUNT, or FILE:COUNT:renamed to rename a variable first. */
    public static void main(String[] arguments) throws Exception {
        for (String argument : arguments) {
            String[] parts = argument.split(":");
            String text = new String(Files.readAllBytes(Paths.get(parts[0])), StandardCharsets.ISO_8859_1);
            String loaded = parts.length > 2 ? text.replace("rate", "RATE") : text;
            WeakReference<ClassLoader> loader = run(loaded.getBytes(StandardCharsets.ISO_8859_1), parts[1]);
            for (int attempt = 0; attempt < 20 && loader.get() != null; attempt++) {
                System.gc();
            }
            System.out.println(loader.get() == null ? "collected" : "kept alive");
        }
    }
}
