package dev.ducat.gradle;

import org.gradle.api.DefaultTask;
import org.gradle.api.provider.Property;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.UntrackedTask;

/** A task that works on the build's {@link Measurement}. */
@UntrackedTask(because = "a measurement lasts for one build")
public abstract class MeasurementTask extends DefaultTask {
    @Internal
    public abstract Property<Measurement> getMeasurement();

    void use(Provider<Measurement> measurement) {
        usesService(measurement);
        getMeasurement().set(measurement);
    }
}
