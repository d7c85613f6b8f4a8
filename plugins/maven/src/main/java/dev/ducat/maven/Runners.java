package dev.ducat.maven;

import java.io.File;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.MavenProject;

/** Tells whether Surefire and Failsafe will run a module's tests, and whether they have. */
final class Runners {
    static final String[] NAMES = {"surefire", "failsafe"};

    /** Some file systems keep times to two seconds. */
    private static final long TIME_STEP = 2000;

    private Runners() {}

    /** Whether the properties that skip tests are set. A runner may still ignore them. */
    static boolean areToldToSkip(MavenSession session, MavenProject module) {
        return isSet(session, module, null, "skipTests", "skipTests") || isSet(session, module, null, "skip", "maven.test.skip");
    }

    /** Whether it is certain that no test will run. An element overrides its property, and Failsafe 3.6 ignores skipTests. */
    static boolean willSkip(MavenSession session, MavenProject module) {
        for (String runner : NAMES) {
            for (Object configuration : Poms.configurations(module, plugin(runner))) {
                String skipTests = runner.equals("surefire") ? "skipTests" : "skipITs";
                if (!isSet(session, module, configuration, skipTests, skipTests) && !isSet(session, module, configuration, "skip", "maven.test.skip")) {
                    return false;
                }
            }
        }
        return areToldToSkip(session, module);
    }

    /** Whether a runner has written the result of a test in this build. */
    static boolean hasRun(MavenSession session, MavenProject module, String runner) {
        long start = session.getRequest().getStartTime().getTime() / TIME_STEP * TIME_STEP;
        for (Object configuration : Poms.configurations(module, plugin(runner))) {
            String named = Poms.setting(session, module, configuration, "reportsDirectory", runner + ".reportsDirectory");
            String folder = named != null ? named : new File(module.getBuild().getDirectory(), runner + "-reports").getPath();
            File[] results = module.getBasedir().toPath().resolve(folder).toFile().listFiles(
                file -> file.lastModified() >= start && (file.getName().startsWith("TEST-") || file.getName().endsWith(".txt")));
            if (results != null && results.length > 0) {
                return true;
            }
        }
        return false;
    }

    static String plugin(String runner) {
        return "maven-" + runner + "-plugin";
    }

    private static boolean isSet(MavenSession session, MavenProject module, Object configuration, String element, String property) {
        return Boolean.parseBoolean(Poms.setting(session, module, configuration, element, property));
    }
}
