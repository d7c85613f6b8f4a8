package generator;

import generator.flows.FlowProgram;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;

/** Writes {@code gen/P<seed>.java} for each seed, and a {@code gen/Main.java} that runs them all. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws IOException {
        if (arguments.length != 4
                || !arguments[0].matches("\\d{1,18}")
                || !arguments[1].matches("\\d{1,9}")
                || !arguments[3].matches("method|class|context|flow")) {
            System.err.println("usage: java generator.Main FIRST_SEED COUNT OUT_DIR method|class|context|flow");
            System.exit(2);
        }
        long firstSeed = Long.parseLong(arguments[0]);
        int count = Integer.parseInt(arguments[1]);
        String scope = arguments[3];
        Path directory = Files.createDirectories(Paths.get(arguments[2], "gen"));
        List<String> names = new ArrayList<>();
        for (long seed = firstSeed; seed < firstSeed + count; seed++) {
            String name = "P" + seed;
            save(directory, name, generate(scope, name, seed));
            names.add(scope.equals("method") ? name : name + "Test");
        }
        save(directory, "Main", Driver.generate(names));
    }

    private static Source generate(String scope, String name, long seed) {
        switch (scope) {
            case "class":
                return Family.generate(name, seed);
            case "context":
                return Layers.generate(name, seed);
            case "flow":
                return FlowProgram.generate(name, seed);
            default:
                return Program.generate(name, seed);
        }
    }

    private static void save(Path directory, String className, Source source) throws IOException {
        Files.write(directory.resolve(className + ".java"), source.text().getBytes(StandardCharsets.UTF_8));
    }
}
