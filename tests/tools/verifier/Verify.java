import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Has the JVM verify every class of the jars that it is given, and prints how each fared. It runs none. */
public final class Verify {
    private Verify() {}

    public static void main(String[] jars) throws Exception {
        for (String jar : jars) {
            // The other jars are there for the classes that this one refers to.
            List<URL> path = new ArrayList<>();
            path.add(new File(jar).toURI().toURL());
            for (String other : jars) {
                path.add(new File(other).toURI().toURL());
            }
            try (URLClassLoader loader = new URLClassLoader(path.toArray(new URL[0]));
                    ZipFile zip = new ZipFile(jar)) {
                for (ZipEntry entry : Collections.list(zip.entries())) {
                    String file = entry.getName();
                    if (file.endsWith(".class") && !file.contains("-")) {
                        String name = file.substring(0, file.length() - ".class".length()).replace('/', '.');
                        System.out.println(name + " " + verify(name, loader));
                    }
                }
            }
        }
    }

    private static String verify(String name, ClassLoader loader) {
        try {
            // HotSpot links a class, which verifies it, before it lists its constructors.
            Class.forName(name, false, loader).getDeclaredConstructors();
            return "verified";
        } catch (VerifyError | ClassFormatError rejected) {
            return "rejected: " + rejected;
        } catch (LinkageError | ClassNotFoundException | SecurityException unrelated) {
            return "not linked";
        }
    }
}
