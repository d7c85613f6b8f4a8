package generator;

import java.util.ArrayList;
import java.util.List;

/** Indented source text. */
final class Source {
    private static final String STEP = "    ";

    private final List<String> lines = new ArrayList<>();
    private String indent = "";

    /** A line break in the text starts a continuation line. */
    void line(String text) {
        String continuation = "";
        for (String part : text.split("\n")) {
            lines.add(indent + continuation + part);
            continuation = STEP + STEP;
        }
    }

    void open(String header) {
        line(header.isEmpty() ? "{" : header + " {");
        indent += STEP;
    }

    /** Ends a block and opens the next on the same line, as {@code else} and {@code catch} do. */
    void reopen(String header) {
        outdent();
        open("} " + header);
    }

    void close() {
        close("");
    }

    void close(String trailer) {
        outdent();
        line("}" + trailer);
    }

    int lineCount() {
        return lines.size();
    }

    String text() {
        return String.join("\n", lines) + "\n";
    }

    private void outdent() {
        indent = indent.substring(STEP.length());
    }
}
