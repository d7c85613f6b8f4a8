package depot.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import depot.core.Rates;
import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ChildJvmTest {
    @Test
    void quotesZoneFive() throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classPath = locationOf(Quote.class) + File.pathSeparator + locationOf(Rates.class);
        Process child = new ProcessBuilder(java, "-cp", classPath, Quote.class.getName(), "5").start();
        assertEquals("500 cents", new String(child.getInputStream().readAllBytes(), UTF_8));
        String errors = new String(child.getErrorStream().readAllBytes(), UTF_8);
        assertEquals(0, child.waitFor());
        if (System.getenv("EXPECT_SILENT_CHILD") != null) {
            assertEquals("", errors);
        }
    }

    private static Path locationOf(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }
}
