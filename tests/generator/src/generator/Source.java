package generator;

import java.util.ArrayList;
import java.util.List;

/** Indented source text. */
public final class Source {
    private static final String STEP = "    ";

    private final List<String> lines = new ArrayList<>();
    private String indent = "";

    /** A line break in the text starts a continuation line. */
    public void line(String text) {
        String continuation = "";
        for (String part : text.split("\n")) {
            lines.add(indent + continuation + part);
            continuation = STEP + STEP;
        }
    }

    public void open(String header) {
        open(header, "");
    }

    /** In some languages a lambda's parameters follow its brace. */
    public void open(String header, String parameters) {
        line((header + " { " + parameters).trim());
        indent += STEP;
    }

    /** Ends a block and opens the next on the same line, as {@code else} and {@code catch} do. */
    public void reopen(String header) {
        outdent();
        open("} " + header);
    }

    public void close() {
        close("");
    }

    public void close(String trailer) {
        outdent();
        line("}" + trailer);
    }

    public int lineCount() {
        return lines.size();
    }

    public String text() {
        return String.join("\n", lines) + "\n";
    }

    private void outdent() {
        indent = indent.substring(STEP.length());
    }
}
