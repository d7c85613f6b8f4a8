package dev.ducat.gradle;

import dev.ducat.plugin.Binary;
import java.io.File;
import java.util.List;
import org.gradle.api.DefaultTask;
import org.gradle.api.GradleException;
import org.gradle.api.Task;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.UntrackedTask;

/** Joins the data of the test tasks, then reports on it or checks it. */
@UntrackedTask(because = "its result depends on the sources and on git, and the command line shares its data folder")
public abstract class DucatTask extends DefaultTask {
    @Internal
    public abstract RegularFileProperty getBinary();

    @Internal
    public abstract DirectoryProperty getFolder();

    @Internal
    public abstract Property<String> getStep();

    @Internal
    public abstract ListProperty<String> getFlags();

    @Internal
    public abstract Property<String> getModules();

    @TaskAction
    public void run() {
        run(this, getBinary().get().getAsFile(), getFolder().get().getAsFile(), getStep().get(), getFlags().get(), getModules().get());
    }

    static String run(Task task, File binary, File folder, String step, List<String> flags, String modules) {
        try {
            return new Binary(binary, folder, task.getLogger()::lifecycle, task.getLogger()::warn).run(step, flags, modules);
        } catch (Binary.Failure failure) {
            throw new GradleException(failure.getMessage());
        }
    }
}
