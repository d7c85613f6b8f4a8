package dev.ducat.model;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.UUID;

/** What a build tells ducat of its modules. {@code project/src/description.rs} reads it. */
public final class Description {
    private final StringBuilder lines = new StringBuilder();

    /** A null value says nothing. */
    void add(String key, String value) {
        if (value != null) {
            try {
                lines.append(key).append(' ').append(URLEncoder.encode(value, "UTF-8").replace("+", "%20")).append('\n');
            } catch (IOException impossible) {
                throw new UncheckedIOException(impossible);
            }
        }
    }

    void add(String key, File path) {
        add(key, path == null ? null : canonical(path).getPath());
    }

    /** Java has more names for an encoding than ducat knows. */
    void addEncoding(String name) {
        boolean isKnown = name != null && name.matches("\\w[-+:.\\w]*") && Charset.isSupported(name);
        add("encoding", isKnown ? Charset.forName(name).name() : null);
    }

    static File canonical(File path) {
        try {
            return path.getCanonicalFile();
        } catch (IOException unreadable) {
            return path.getAbsoluteFile();
        }
    }

    @Override
    public String toString() {
        return lines.toString();
    }

    /**
     * Writes for the {@code ducat run} that started this build: {@code whole} once, and {@code addition} at each call.
     * A build that is not the main one may be a sample that a test builds.
     */
    public static synchronized void publish(String whole, String addition, boolean mayBeMain) throws IOException {
        String folder = System.getenv("DUCAT_MODEL_FOLDER");
        // A daemon may outlive the run.
        if (folder == null || !new File(folder).isDirectory()) {
            return;
        }
        File file = new File(folder, UUID.nameUUIDFromBytes(whole.getBytes(StandardCharsets.US_ASCII)) + ".model");
        boolean isMain = mayBeMain && Boolean.parseBoolean(System.getenv("DUCAT_IS_MAIN_BUILD"));
        String start = file.createNewFile() ? "main " + isMain + "\n" + whole : "";
        try (OutputStream out = new FileOutputStream(file, true)) {
            out.write((start + addition).getBytes(StandardCharsets.US_ASCII));
        }
    }
}
