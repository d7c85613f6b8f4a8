package dev.ducat.plugin;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Locale;

/** Names the artifact that has the binary for this JVM. */
public final class Platform {
    private Platform() {}

    /** As Maven and Gradle both resolve it: {@code dev.ducat:ducat}, with this classifier and the type {@code exe}. */
    public static String classifier() {
        String system = word("os.name").replaceAll("^mac.*", "macos").replaceAll("^windows.*", "windows");
        String processor = word("os.arch").replace("amd64", "x86_64").replace("arm64", "aarch64");
        return system + "-" + processor + (system.equals("linux") && hasMusl() ? "-musl" : "");
    }

    /** {@code option} is how the build tool takes a property, as in {@code -D}. */
    public static String noBinary(String option) {
        return "ducat found no binary for " + classifier() + " in the plugin repositories. Build one with"
            + " `cargo install --locked --path cli` in ducat's source, and point at it with " + option
            + "ducat.binary=/path/to/ducat. To build without ducat, add " + option + "ducat.skip.";
    }

    private static String word(String property) {
        return System.getProperty(property).toLowerCase(Locale.ROOT).replace(" ", "");
    }

    /** The agent is loaded into a JVM, so it is the JVM's C library that counts. */
    private static boolean hasMusl() {
        try {
            return new String(Files.readAllBytes(Paths.get("/proc/self/maps")), StandardCharsets.ISO_8859_1).contains("/ld-musl-");
        } catch (IOException noProc) {
            return false;
        }
    }
}
