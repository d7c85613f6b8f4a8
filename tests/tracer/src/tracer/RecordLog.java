package tracer;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** This JVM's output file. Each record is one unbuffered write, so it survives a halt or a kill. */
final class RecordLog {
    private static final Set<String> WRITTEN = ConcurrentHashMap.newKeySet();
    private static final Set<List<String>> WRITTEN_COLUMNS = ConcurrentHashMap.newKeySet();

    /** The definitions met by each template; it saves building a record at every load. */
    private static final Map<String, Set<String>> MET = new ConcurrentHashMap<>();

    // Not a channel: an interrupt of the traced thread would close that.
    private static FileOutputStream file;

    private RecordLog() {}

    static synchronized void open(File directory) throws IOException {
        Files.createDirectories(directory.toPath());
        file = new FileOutputStream(File.createTempFile("trace-", ".tsv", directory));
    }

    static void writeOnce(String record) {
        if (!WRITTEN.contains(record)) {
            write(record);
        }
    }

    static void writeOnce(String template, String definition) {
        Set<String> met = MET.get(template);
        if (met == null) {
            MET.putIfAbsent(template, ConcurrentHashMap.newKeySet());
            met = MET.get(template);
        }
        if (!met.contains(definition)) {
            writeOnce(template.replace(Records.DEFINITION_PLACEHOLDER, definition));
            met.add(definition);
        }
    }

    /** Saves joining the columns of a record that is written already. */
    static void writeOnce(String kind, String origin, String use) {
        List<String> columns = Arrays.asList(kind, origin, use);
        if (!WRITTEN_COLUMNS.contains(columns)) {
            write(String.join("\t", columns));
            WRITTEN_COLUMNS.add(columns);
        }
    }

    private static synchronized void write(String record) {
        if (WRITTEN.contains(record)) {
            return;
        }
        try {
            file.write((record + "\n").getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        // Marked last: no thread may pass a record that is not on disk yet.
        WRITTEN.add(record);
    }
}
