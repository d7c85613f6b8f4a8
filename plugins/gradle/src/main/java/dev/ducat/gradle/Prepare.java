package dev.ducat.gradle;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.UntrackedTask;

/** Gives the measurement the binary and the settings, before any test runs. */
@UntrackedTask(because = "a measurement lasts for one build")
public abstract class Prepare extends MeasurementTask {
    @Internal
    public abstract RegularFileProperty getBinary();

    @Internal
    public abstract RegularFileProperty getHash();

    @Internal
    public abstract DirectoryProperty getFolder();

    @Internal
    public abstract ListProperty<String> getRecordingFlags();

    @Internal
    public abstract ListProperty<String> getAllFlags();

    @TaskAction
    public void run() throws IOException {
        String hash = new String(Files.readAllBytes(getHash().get().getAsFile().toPath()), StandardCharsets.US_ASCII);
        getMeasurement().get().prepare(new Setup(
            getBinary().get().getAsFile(), hash, getFolder().get().getAsFile(), getRecordingFlags().get(), getAllFlags().get()));
    }
}
