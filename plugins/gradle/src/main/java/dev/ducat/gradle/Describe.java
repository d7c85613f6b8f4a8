package dev.ducat.gradle;

import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.UntrackedTask;

/** Tells the measurement where a project has its classes and sources. */
@UntrackedTask(because = "a measurement lasts for one build")
public abstract class Describe extends MeasurementTask {
    @Internal
    public abstract Property<String> getProjectPath();

    @Internal
    public abstract Property<String> getText();

    @TaskAction
    public void run() {
        getMeasurement().get().describe(getProjectPath().get(), getText().get());
    }
}
