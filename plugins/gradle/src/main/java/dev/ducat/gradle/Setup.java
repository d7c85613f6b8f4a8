package dev.ducat.gradle;

import dev.ducat.plugin.Binary;
import dev.ducat.plugin.Flags;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import org.gradle.api.GradleException;
import org.gradle.api.logging.Logger;
import org.gradle.api.logging.Logging;

/** The binary, with the settings of the top project. */
final class Setup {
    static final Logger LOG = Logging.getLogger("ducat");

    private final Binary binary;
    private final String hashOfBinary;
    private final File folder;
    private final List<String> recordingFlags;
    private final List<String> allFlags;

    Setup(File binary, String hashOfBinary, File folder, List<String> recordingFlags, List<String> allFlags) {
        this.binary = new Binary(binary, folder, LOG::lifecycle, LOG::warn);
        this.hashOfBinary = hashOfBinary;
        this.folder = folder;
        this.recordingFlags = recordingFlags;
        this.allFlags = allFlags;
    }

    /** The flags of the steps that record into a part. */
    Flags recordingInto(File part) {
        return new Flags(recordingFlags).one("data", relative(part));
    }

    /** The flags of the steps that work on the project's data folder. */
    Flags forProject() {
        return new Flags(allFlags);
    }

    /** All that decides what a part holds, besides its tests and ducat.toml. It is the same in every checkout. */
    List<String> inputsOf(File part) {
        List<String> inputs = new ArrayList<>(recordingInto(part).toList());
        inputs.add(hashOfBinary);
        return inputs;
    }

    String relative(File file) {
        return Flags.relative(folder, file);
    }

    /** Gives the step's answer, or null if it has none. */
    String run(String step, Flags flags, String description) {
        try {
            return binary.run(step, flags.toList(), description);
        } catch (Binary.Failure failure) {
            throw new GradleException(failure.getMessage());
        }
    }
}
