package dev.ducat.gradle;

import java.util.Optional;
import org.gradle.api.GradleException;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.UntrackedTask;

/** Joins the data of the test tasks, then reports on it, checks it or writes its gaps to the baseline. */
@UntrackedTask(because = "its result depends on the sources and on git, and the command line shares its data folder")
public abstract class DucatTask extends MeasurementTask {
    @Internal
    public abstract Property<String> getStep();

    @TaskAction
    public void run() {
        Measurement measurement = getMeasurement().get();
        String step = getStep().get();
        Optional<String> whyEmpty = measurement.join();
        if (!whyEmpty.isPresent()) {
            measurement.run(step);
        } else if (step.equals("report")) {
            Measurement.warn(whyEmpty.get());
        } else {
            throw new GradleException("ducat: error: " + whyEmpty.get());
        }
    }
}
