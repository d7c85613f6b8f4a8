package generator.logging;

import generator.Dice;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** For each seed, writes {@code plain/p<seed>/Program}, {@code logged/p<seed>/Program} and {@code p<seed>.sites}. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws IOException {
        if (arguments.length != 4
                || !arguments[0].matches("\\d{1,18}")
                || !arguments[1].matches("\\d{1,9}")
                || !arguments[3].matches("java\\d\\d|kotlin|scala|groovy")) {
            System.err.println("usage: java generator.logging.Main FIRST_SEED COUNT OUT_DIR javaRELEASE|kotlin|scala|groovy");
            System.exit(2);
        }
        long firstSeed = Long.parseLong(arguments[0]);
        Path directory = Paths.get(arguments[2]);
        for (long seed = firstSeed; seed < firstSeed + Integer.parseInt(arguments[1]); seed++) {
            String name = "p" + seed;
            Grammar grammar = grammar(arguments[3], new Dice(seed));
            grammar.program(new Code("plain." + name, "logged." + name));
            String file = name + "/Program." + grammar.extension();
            save(directory.resolve("plain/" + file), grammar.out.plain.text());
            save(directory.resolve("logged/" + file), grammar.out.logged.text());
            save(directory.resolve(name + ".sites"), String.join("\n", grammar.out.sites));
        }
    }

    private static Grammar grammar(String language, Dice dice) {
        switch (language) {
            case "kotlin":
                return new KotlinGrammar(dice);
            case "scala":
                return new ScalaGrammar(dice);
            case "groovy":
                return new GroovyGrammar(dice);
            default:
                return new JavaGrammar(dice, Integer.parseInt(language.substring("java".length())));
        }
    }

    private static void save(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.write(file, text.getBytes(StandardCharsets.UTF_8));
    }
}
