import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.Callable;
import org.eclipse.jdt.core.compiler.batch.BatchCompiler;

/** The Eclipse compiler: very many methods, some of them huge, and most only lukewarm. */
final class Compiler implements Callable<Object> {
    private static final String METHOD = "static <T extends Comparable<T>> int m%d(List<T> items, T limit) {"
            + " Map<T, Integer> counts = new TreeMap<>(); int sum = 0;"
            + " for (T item : items) { try { if (item.compareTo(limit) < 0) counts.merge(item, 1, (a, b) -> a + b);"
            + " else switch (item.toString()) { case \"a\": sum += 2; break; default: sum--; } }"
            + " catch (RuntimeException e) { sum = -1; } finally { sum ^= 7; } }"
            + " return sum + counts.size(); }%n";

    Compiler() throws IOException {
        StringBuilder source = new StringBuilder("import java.util.*; class Input {");
        for (int number = 0; number < 600; number++) {
            source.append(String.format(METHOD, number));
        }
        Files.write(Paths.get("Input.java"), source.append('}').toString().getBytes(StandardCharsets.UTF_8));
    }

    @Override
    public Object call() {
        PrintWriter messages = new PrintWriter(System.err, true);
        if (!BatchCompiler.compile("-1.8 -proc:none -nowarn -d none Input.java", messages, messages, null)) {
            throw new IllegalStateException("the input does not compile");
        }
        return 0;
    }
}
