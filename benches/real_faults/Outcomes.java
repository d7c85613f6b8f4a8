import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectUniqueId;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.HashSet;
import java.util.Set;
import java.util.Timer;
import java.util.TimerTask;
import java.util.regex.Pattern;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs the classes or unique ids that one file lists, and appends what became of each test to another. A line there has
 * the outcome, the unique id, the test, its declaration, the milliseconds and the failure, with tabs between them.
 *
 * <p>A test that takes more seconds than the third argument ends the JVM. Started again, it leaves out the tests
 * that have begun before.
 */
public final class Outcomes implements TestExecutionListener {
    private static final Pattern QUOTES_MISSING_MEMBER = Pattern.compile("NoSuch(Method|Field)Error|NoClassDefFoundError");

    private final Timer timer = new Timer(true);
    private final PrintStream log;
    private final long patience;
    private TimerTask alarm;
    private long start;

    private Outcomes(PrintStream log, long seconds) {
        this.log = log;
        patience = 1000 * seconds;
    }

    public static void main(String[] arguments) throws IOException {
        PrintStream log = new PrintStream(new FileOutputStream(arguments[1], true), true, "UTF-8");
        Set<String> begun = new HashSet<>();
        for (String line : Files.readAllLines(Paths.get(arguments[1]))) {
            begun.add(line.split("\t")[1]);
        }
        PostDiscoveryFilter notBegun = test -> FilterResult.includedIf(!begun.contains(test.getUniqueId().toString()));
        Outcomes outcomes = new Outcomes(log, Long.parseLong(arguments[2]));
        Launcher launcher = LauncherFactory.create();
        // One at a time, since a class that names a missing one would spoil the discovery of all.
        for (String line : Files.readAllLines(Paths.get(arguments[0]))) {
            if (begun.contains(line)) {
                continue;
            }
            try {
                DiscoverySelector selector = line.startsWith("[") ? selectUniqueId(line) : selectClass(line);
                launcher.execute(
                        LauncherDiscoveryRequestBuilder.request().selectors(selector).filters(notBegun).build(), outcomes);
                log.println("done\t" + line);
            } catch (RuntimeException | LinkageError error) {
                log.println("unloadable\t" + line);
            }
        }
        System.exit(0);
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        if (methodOf(test) == null) {
            return;
        }
        log.println("begun\t" + oneLine(test.getUniqueId()));
        if (test.isTest()) {
            start = System.nanoTime();
            alarm = new TimerTask() {
                @Override
                public void run() {
                    Runtime.getRuntime().halt(1);
                }
            };
            timer.schedule(alarm, patience);
        }
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        MethodSource method = methodOf(test);
        if (method == null || !test.isTest()) {
            return;
        }
        alarm.cancel();
        Throwable failure = result.getThrowable().orElse(null);
        String outcome = result.getStatus() == TestExecutionResult.Status.ABORTED ? "aborted"
                : failure == null ? "passed" : lacksMember(failure) ? "lacks-member" : "failed";
        log.println(String.join("\t", outcome, oneLine(test.getUniqueId()),
                method.getClassName() + "#" + method.getMethodName(),
                declaringClass(method) + "#" + method.getMethodName(),
                String.valueOf((System.nanoTime() - start) / 1_000_000),
                failure == null ? "" : oneLine(failure.toString())));
    }

    private static MethodSource methodOf(TestIdentifier test) {
        return (MethodSource) test.getSource().filter(MethodSource.class::isInstance).orElse(null);
    }

    private static String declaringClass(MethodSource source) {
        try {
            for (Class<?> type = source.getJavaClass(); type != null; type = type.getSuperclass()) {
                for (Method method : type.getDeclaredMethods()) {
                    if (method.getName().equals(source.getMethodName())) {
                        return type.getName();
                    }
                }
            }
        } catch (RuntimeException | LinkageError error) {
            // The class that ran it stands in.
        }
        return source.getClassName();
    }

    private static boolean lacksMember(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause() == cause ? null : cause.getCause()) {
            boolean isUnlinked = cause instanceof LinkageError && !(cause instanceof ExceptionInInitializerError);
            // An assertion about an exception may only quote it.
            if (isUnlinked || QUOTES_MISSING_MEMBER.matcher(String.valueOf(cause.getMessage())).find()
                    || cause instanceof ClassNotFoundException || cause instanceof NoSuchMethodException
                    || cause instanceof NoSuchFieldException) {
                return true;
            }
            for (Throwable suppressed : cause.getSuppressed()) {
                if (lacksMember(suppressed)) {
                    return true;
                }
            }
        }
        return false;
    }

    private static String oneLine(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}]", " ");
    }
}
