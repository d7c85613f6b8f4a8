package dev.ducat.gradle;

import dev.ducat.plugin.Platform;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.gradle.api.DefaultTask;
import org.gradle.api.GradleException;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.tasks.InputFiles;
import org.gradle.api.tasks.OutputFile;
import org.gradle.api.tasks.PathSensitive;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.api.tasks.TaskAction;
import org.gradle.work.DisableCachingByDefault;

/** Makes an executable copy of the binary. Being a task, it serves other projects, which may not resolve it. */
@DisableCachingByDefault(because = "it copies one file")
public abstract class FetchBinary extends DefaultTask {
    /** Empty if the repositories have no binary for this platform. */
    @InputFiles
    @PathSensitive(PathSensitivity.NONE)
    public abstract ConfigurableFileCollection getSource();

    @OutputFile
    public abstract RegularFileProperty getBinary();

    /** Stands for the binary among the inputs of test tasks, which cannot name a file of another project. */
    @OutputFile
    public abstract RegularFileProperty getHash();

    @TaskAction
    public void copy() throws IOException, NoSuchAlgorithmException {
        if (getSource().isEmpty()) {
            throw new GradleException(Platform.noBinary("-P"));
        }
        File source = getSource().getSingleFile(), binary = getBinary().get().getAsFile();
        if (!source.isFile()) {
            throw new GradleException("there is no binary at " + source + ". Correct ducat.binary.");
        }
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        try (InputStream bytes = new DigestInputStream(Files.newInputStream(source.toPath()), digest)) {
            Files.copy(bytes, binary.toPath(), StandardCopyOption.REPLACE_EXISTING);
        }
        binary.setExecutable(true, false);
        String hash = String.format("%064x", new BigInteger(1, digest.digest()));
        Files.write(getHash().get().getAsFile().toPath(), hash.getBytes(StandardCharsets.US_ASCII));
    }
}
