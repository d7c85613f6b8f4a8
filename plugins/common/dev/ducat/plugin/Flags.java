package dev.ducat.plugin;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The flags of {@code ducat plugin}. The binary checks them, and reads ducat.toml for those that are absent. */
public final class Flags {
    private final List<String> words = new ArrayList<>();

    public Flags() {}

    /** Starts with the words of other flags. */
    public Flags(List<String> words) {
        this.words.addAll(words);
    }

    /** One flag for each value that is not blank. {@code values} may be null. */
    public Flags each(String name, List<String> values) {
        for (String value : values == null ? Collections.<String>emptyList() : values) {
            one(name, value);
        }
        return this;
    }

    public Flags one(String name, String value) {
        if (value != null && !value.trim().isEmpty()) {
            words.add("--" + name + "=" + value.trim());
        }
        return this;
    }

    public Flags when(boolean isSet, String name) {
        if (isSet && !words.contains("--" + name)) {
            words.add("--" + name);
        }
        return this;
    }

    public List<String> toList() {
        return words;
    }

    /** Short, and the same in every checkout. */
    public static String relative(File folder, File file) {
        Path from = folder.toPath().toAbsolutePath(), to = file.toPath().toAbsolutePath();
        return (from.getRoot().equals(to.getRoot()) ? from.relativize(to) : to).toString().replace(File.separatorChar, '/');
    }
}
