import static org.junit.platform.engine.discovery.ClassNameFilter.excludeClassNamePatterns;
import static org.junit.platform.engine.discovery.ClassNameFilter.includeClassNamePatterns;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClasspathRoots;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.Timer;
import java.util.TimerTask;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs a suite once for each line of its input, and prints what became of each test class. Unless the project is on
 * the class path, each round loads it anew. The arguments are the pattern of the classes to leave out, and the seconds
 * after which a class is taken to hang.
 */
public final class Referee implements TestExecutionListener {
    private static final Path TESTS = Paths.get("target/test-classes");

    private final PrintStream verdicts = System.out;
    private final Timer timer = new Timer(true);
    private final long patience;
    private TimerTask alarm;

    private Referee(long seconds) {
        patience = 1000 * seconds;
    }

    public static void main(String[] arguments) throws IOException {
        Referee referee = new Referee(Long.parseLong(arguments[1]));
        InputStream requests = System.in;
        URL[] project = {TESTS.toUri().toURL(), Paths.get("target/classes").toUri().toURL()};
        while (requests.read() == '\n') {
            // Tests print, and one closes the stream.
            System.setOut(new PrintStream(new ByteArrayOutputStream()));
            System.setIn(new ByteArrayInputStream(new byte[0]));
            try (URLClassLoader loader = new URLClassLoader(project)) {
                Thread.currentThread().setContextClassLoader(loader);
                LauncherFactory.create().execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(selectClasspathRoots(Collections.singleton(TESTS)))
                                .filters(includeClassNamePatterns(".*Test(s|Case)?"))
                                .filters(excludeClassNamePatterns(arguments[0]))
                                .build(),
                        referee);
            }
            referee.verdicts.println("end");
        }
        System.exit(0);
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        if (depthOf(test) == 2) {
            verdicts.println("met " + classOf(test));
            alarm = new TimerTask() {
                @Override
                public void run() {
                    verdicts.println("failed " + classOf(test));
                    Runtime.getRuntime().halt(1);
                }
            };
            timer.schedule(alarm, patience);
        }
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (result.getStatus() == TestExecutionResult.Status.FAILED && depthOf(test) > 1) {
            verdicts.println("failed " + classOf(test));
        }
        if (depthOf(test) == 2) {
            alarm.cancel();
        }
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        verdicts.println("met " + classOf(test));
    }

    private static int depthOf(TestIdentifier test) {
        return test.getUniqueIdObject().getSegments().size();
    }

    private static String classOf(TestIdentifier test) {
        return test.getUniqueIdObject().getSegments().get(1).getValue();
    }
}
