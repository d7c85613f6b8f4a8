package dev.ducat.gradle;

import java.io.File;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.gradle.api.Action;
import org.gradle.api.Task;
import org.gradle.api.file.RegularFile;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.testing.Test;
import org.gradle.process.CommandLineArgumentProvider;

/** The run of one test task. Its option is made only as the task executes, which keeps it out of both caches. */
final class TestRun implements CommandLineArgumentProvider {
    private final Provider<RegularFile> binary;
    private final File folder;
    private final Provider<List<String>> flags;
    private final Provider<String> modules;
    private String option;

    TestRun(Provider<RegularFile> binary, File folder, Provider<List<String>> flags, Provider<String> modules) {
        this.binary = binary;
        this.folder = folder;
        this.flags = flags;
        this.modules = modules;
    }

    void joinTo(Test test) {
        test.getJvmArgumentProviders().add(this);
        test.doFirst("ducat start", new Step("start"));
        test.doLast("ducat seal", new Step("seal"));
    }

    @Override
    public Iterable<String> asArguments() {
        return option == null ? Collections.emptyList() : Arrays.asList(option.split(" "));
    }

    /** A lambda would have no lasting name, and so no place in a cache key. */
    private final class Step implements Action<Task> {
        private final String name;

        Step(String name) {
            this.name = name;
        }

        @Override
        public void execute(Task task) {
            option = DucatTask.run(task, binary.get().getAsFile(), folder, name, flags.get(), modules.get());
        }
    }
}
