package dev.ducat.gradle;

import dev.ducat.plugin.Flags;
import java.io.File;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import org.gradle.api.GradleException;
import org.gradle.api.services.BuildService;
import org.gradle.api.services.BuildServiceParameters;
import org.gradle.tooling.events.FailureResult;
import org.gradle.tooling.events.FinishEvent;
import org.gradle.tooling.events.OperationCompletionListener;

/** The one run of a build, which all its projects share as their tasks execute. Each test task adds a part to it. */
public abstract class Measurement implements BuildService<BuildServiceParameters.None>, OperationCompletionListener, AutoCloseable {
    private enum PartState { REUSED, OPEN, SEALED }

    /** By the paths of the projects. */
    private final Map<String, String> descriptions = new ConcurrentSkipListMap<>();
    /** A task that is excluded or skipped has none here, although its folder may hold that of an earlier build. */
    private final Map<File, PartState> parts = new ConcurrentSkipListMap<>();
    private final AtomicLong started = new AtomicLong(System.currentTimeMillis());
    private volatile boolean hasFailed;
    private volatile Setup setup;
    private Boolean hasSelection;
    private boolean isJoined;
    private String whyEmpty;
    private GradleException joinFailure;

    void describe(String project, String text) {
        descriptions.put(project, text);
    }

    void prepare(Setup setup) {
        this.setup = setup;
    }

    private Setup setup() {
        if (setup == null) {
            throw new GradleException("ducat needs its task " + TopProject.PREPARE + ". To build without ducat, add -Pducat.skip.");
        }
        return setup;
    }

    private String description() {
        return String.join("", descriptions.values());
    }

    /** Another plugin may ask for a task's inputs before any task has run. */
    List<String> inputsOf(File part) {
        return setup == null ? Collections.emptyList() : setup.inputsOf(part);
    }

    /** Whether {@code ducat select} has named tests since the last run. */
    synchronized boolean hasSelection() {
        if (hasSelection == null) {
            hasSelection = Boolean.parseBoolean(setup().run("has-selection", setup().forProject(), ""));
        }
        return hasSelection;
    }

    /** The part counts as it is, unless its task goes on to start. */
    void offerForReuse(File part) {
        parts.putIfAbsent(part, PartState.REUSED);
    }

    /** Gives the agent's options. {@code runner} describes the task. */
    String start(File part, String runner) {
        Flags flags = setup().recordingInto(part).when(hasSelection(), "per-test");
        String options = setup().run("start", flags, description() + runner);
        parts.put(part, PartState.OPEN);
        return options;
    }

    void seal(File part) {
        setup().run("seal", setup().recordingInto(part), "");
        parts.put(part, PartState.SEALED);
    }

    /**
     * Stores the parts as one run, and gives the reason if nothing was measured. It does so only once, since that uses
     * up a selection.
     */
    synchronized Optional<String> join() {
        if (!isJoined) {
            isJoined = true;
            try {
                whyEmpty = storeParts();
            } catch (GradleException failure) {
                joinFailure = failure;
            }
        }
        if (joinFailure != null) {
            throw joinFailure;
        }
        return Optional.ofNullable(whyEmpty);
    }

    private String storeParts() {
        Flags flags = setup().forProject().one("started", started.toString()).when(hasFailed, "failed");
        parts.forEach((part, state) -> {
            // A task whose tests fail does not get to its last action.
            if (state == PartState.OPEN) {
                seal(part);
            }
            flags.one(state == PartState.REUSED ? "reused-part" : "part", setup().relative(part));
        });
        return setup().run("join", flags, description());
    }

    /** Takes a step that reads the stored run. */
    void run(String step) {
        setup().run(step, setup().forProject(), "");
    }

    @Override
    public void onFinish(FinishEvent event) {
        started.accumulateAndGet(event.getResult().getStartTime(), Math::min);
        if (event.getResult() instanceof FailureResult) {
            hasFailed = true;
        }
    }

    /** The next selection starts from this one's results, so they are stored even if the build fails or has no report. */
    @Override
    public synchronized void close() {
        if (isJoined || parts.isEmpty() || !Boolean.TRUE.equals(hasSelection)) {
            return;
        }
        try {
            join().ifPresent(Measurement::warn);
        } catch (GradleException failure) {
            Setup.LOG.warn(failure.getMessage());
        }
    }

    static void warn(String text) {
        Setup.LOG.warn("ducat: warning: " + text);
    }
}
