package dev.ducat.plugin;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Runs one step of {@code ducat plugin}, and passes on what it says. */
public final class Binary {
    private static final int GATE_FAILED = 3;
    private static final String ANSWER = "ducat-answer: ";

    private final File file;
    private final File folder;
    private final Consumer<String> info;
    private final Consumer<String> warning;

    /** What is to fail the build. Its message is all that the user needs. */
    public static final class Failure extends Exception {
        private static final long serialVersionUID = 1;

        public Failure(String message) {
            super(message);
        }
    }

    /** It runs in {@code folder}, which is where ducat.toml and the data are. */
    public Binary(File file, File folder, Consumer<String> info, Consumer<String> warning) {
        this.file = file;
        this.folder = folder;
        this.info = info;
        this.warning = warning;
    }

    /** Gives the step's answer, or null if it has none. {@code description} is that of the build's modules. */
    public String run(String step, List<String> flags, String description) throws Failure {
        List<String> command = new ArrayList<>(Arrays.asList(file.getAbsolutePath(), "plugin", step));
        command.addAll(flags);
        List<String> result = new ArrayList<>();
        String answer = null;
        int code;
        try {
            Process process = new ProcessBuilder(command).directory(folder).redirectErrorStream(true).start();
            send(description, process);
            try (BufferedReader output = new BufferedReader(new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8))) {
                for (String line = output.readLine(); line != null; line = output.readLine()) {
                    if (line.startsWith(ANSWER)) {
                        answer = line.substring(ANSWER.length());
                    } else if (line.startsWith("ducat: ") && !line.startsWith("ducat: error: ")) {
                        (line.startsWith("ducat: warning: ") ? warning : info).accept(line);
                    } else {
                        result.add(line);
                    }
                }
            }
            code = process.waitFor();
        } catch (IOException failure) {
            throw new Failure("ducat cannot start its binary: " + failure.getMessage() + ". Point at one with ducat.binary.");
        } catch (InterruptedException stop) {
            Thread.currentThread().interrupt();
            throw new Failure("ducat was interrupted.");
        }
        if (code != 0) {
            String lead = code == GATE_FAILED ? failedGate(result) : result.isEmpty() ? "ducat ended with code " + code : "";
            throw new Failure(lead + String.join("\n", result));
        }
        result.forEach(info);
        return answer;
    }

    private static String failedGate(List<String> verdict) {
        boolean hasNewGaps = verdict.stream().anyMatch(line -> line.startsWith("FAILED  baseline "));
        return hasNewGaps ? "there are gaps that the baseline lacks.\n" : "coverage is below a minimum.\n";
    }

    private static void send(String description, Process process) {
        try (OutputStream input = process.getOutputStream()) {
            input.write(description.getBytes(StandardCharsets.US_ASCII));
        } catch (IOException refused) {
            // The binary has ended over its flags, and its output says why.
        }
    }
}
