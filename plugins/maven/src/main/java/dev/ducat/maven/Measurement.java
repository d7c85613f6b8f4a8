package dev.ducat.maven;

import dev.ducat.model.MavenModel;
import dev.ducat.plugin.Binary;
import dev.ducat.plugin.Binary.Failure;
import dev.ducat.plugin.Flags;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.MavenProject;

/** The one run of a build, which all its modules share. Under {@code -T} they do so from several threads. */
final class Measurement implements Function<MavenProject, Optional<String>> {
    static final String NO_EXTENSION = "add <extensions>true</extensions> to ducat-maven-plugin in the POM. It needs no executions.";

    private static final String KEY = "dev.ducat.measurement";

    final List<MavenProject> modules;
    private final MavenSession session;
    private final Set<String> unfinished = new HashSet<>();
    private Binary binary;
    private List<String> flags;
    private String option;
    private boolean isOpen;

    interface Finder {
        File binary() throws Failure;
    }

    private Measurement(MavenSession session, List<MavenProject> modules) {
        this.session = session;
        this.modules = modules;
        modules.forEach(module -> unfinished.add(module.getId()));
    }

    static void begin(MavenSession session, List<MavenProject> modules) {
        session.getRepositorySession().getData().set(KEY, new Measurement(session, modules));
    }

    /** Empty if the plugin is no extension of the build. */
    static Optional<Measurement> of(MavenSession session) {
        return stored(session).filter(Measurement.class::isInstance).map(Measurement.class::cast);
    }

    /** Gives what is to fail the build. A goal on the command line has another class loader, so it names only the JDK's types. */
    @SuppressWarnings("unchecked")
    static Optional<String> finish(MavenSession session, MavenProject module) {
        return stored(session).map(it -> ((Function<MavenProject, Optional<String>>) it).apply(module)).orElse(Optional.of(NO_EXTENSION));
    }

    private static Optional<Object> stored(MavenSession session) {
        return Optional.ofNullable(session.getRepositorySession().getData().get(KEY));
    }

    /** The first module to ask starts the run. */
    synchronized String agentOption(Finder finder, File folder, List<String> flags) throws Failure {
        if (option == null) {
            this.binary = new Binary(finder.binary(), folder, Binder.LOG::info, Binder.LOG::warn);
            this.flags = flags;
            option = binary.run("start", flags, describe());
            isOpen = true;
        }
        return option;
    }

    /** The last module to finish writes the report. */
    @Override
    public synchronized Optional<String> apply(MavenProject finished) {
        if (!unfinished.remove(finished.getId()) || !unfinished.isEmpty()) {
            return Optional.empty();
        }
        return conclude();
    }

    /**
     * Gives what is to fail a build that has ended. An extension may have dropped modules, or skipped their goals, so
     * that none was the last to finish.
     */
    synchronized Optional<String> end() {
        boolean owesReport = !unfinished.isEmpty() && !session.getResult().hasExceptions() && Goals.reach(session, "verify");
        List<String> skipped = new ArrayList<>();
        for (MavenProject module : session.getProjects()) {
            if (unfinished.contains(module.getId()) && !Runners.willSkip(session, module)) {
                skipped.add(module.getArtifactId());
            }
        }
        if (owesReport && skipped.isEmpty()) {
            return conclude();
        }
        close("store").ifPresent(Binder.LOG::warn);
        return !owesReport ? Optional.empty() : Optional.of(
            "ducat's goals did not run in " + String.join(", ", skipped) + ", so there is no report and no gate was checked. "
                + "Turn off the cache or extension that skips them, or build with -Dducat.skip.");
    }

    private Optional<String> conclude() {
        if (!isOpen) {
            Binder.LOG.info("ducat: no tests ran in this build, so there is no report and no gate is checked.");
        }
        return close("finish");
    }

    private String describe() {
        StringBuilder text = new StringBuilder();
        for (MavenProject module : modules) {
            text.append(MavenModel.describe(session, module, (runner, id) -> Runners.hasRun(session, module, runner)));
        }
        return text.toString();
    }

    private boolean wereTestsSkipped() {
        return modules.stream().allMatch(module -> Runners.areToldToSkip(session, module)
            && Arrays.stream(Runners.NAMES).noneMatch(runner -> Runners.hasRun(session, module, runner)));
    }

    private Optional<String> close(String step) {
        try {
            if (isOpen) {
                isOpen = false;
                Flags all = new Flags(flags).when(wereTestsSkipped(), "tests-skipped");
                binary.run(step, all.when(session.getResult().hasExceptions(), "failed").toList(), describe());
            }
            return Optional.empty();
        } catch (Failure failure) {
            return Optional.of(failure.getMessage());
        }
    }
}
