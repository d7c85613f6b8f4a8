package dev.ducat.gradle;

import java.io.File;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.gradle.api.Action;
import org.gradle.api.Task;
import org.gradle.api.file.Directory;
import org.gradle.api.provider.Provider;
import org.gradle.api.specs.Spec;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.testing.Test;
import org.gradle.process.CommandLineArgumentProvider;

/**
 * The run of one test task. Its options are made only as the task executes, which keeps them out of both caches.
 *
 * <p>Its actions are classes, since a lambda would have no lasting name, and so no place in a cache key.
 */
public final class TestRun implements CommandLineArgumentProvider {
    private final Provider<Measurement> measurement;
    private final Provider<Directory> part;
    private final Provider<String> runner;
    private String options;

    TestRun(Provider<Measurement> measurement, Provider<Directory> part, Provider<String> runner) {
        this.measurement = measurement;
        this.part = part;
        this.runner = runner;
    }

    void joinTo(Test test) {
        test.getJvmArgumentProviders().add(this);
        test.getOutputs().upToDateWhen(new MayBeReused());
        test.getOutputs().doNotCacheIf("ducat select has named tests", new HasSelection());
        test.doFirst("ducat start", new Start());
        test.doLast("ducat seal", new Seal());
    }

    @Input
    public List<String> getRecording() {
        return measurement.get().inputsOf(folder());
    }

    @Override
    public Iterable<String> asArguments() {
        return options == null ? Collections.emptyList() : Arrays.asList(options.split(" "));
    }

    private File folder() {
        return part.get().getAsFile();
    }

    /**
     * Gradle asks this only of a task that it does not skip. A selected test must run, since what has changed for it may
     * be none of the task's inputs.
     */
    private final class MayBeReused implements Spec<Task> {
        @Override
        public boolean isSatisfiedBy(Task task) {
            if (measurement.get().hasSelection()) {
                return false;
            }
            measurement.get().offerForReuse(folder());
            return true;
        }
    }

    /** A selection is recorded by test, which the cache key does not say. */
    private final class HasSelection implements Spec<Task> {
        @Override
        public boolean isSatisfiedBy(Task task) {
            return measurement.get().hasSelection();
        }
    }

    private final class Start implements Action<Task> {
        @Override
        public void execute(Task task) {
            options = measurement.get().start(folder(), runner.get());
        }
    }

    private final class Seal implements Action<Task> {
        @Override
        public void execute(Task task) {
            options = null;
            measurement.get().seal(folder());
        }
    }
}
