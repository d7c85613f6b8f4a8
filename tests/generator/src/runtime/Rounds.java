package runtime;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Comparator;

/**
 * {@code Rounds plain|logged ROUNDS FIRST_SEED COUNT} calls the entry functions of each program, and prints its checksum.
 * A logging twin also leaves {@code p<seed>.log}.
 */
public final class Rounds {
    private Rounds() {}

    public static void main(String[] arguments) throws ReflectiveOperationException, IOException {
        String form = arguments[0];
        int rounds = Integer.parseInt(arguments[1]);
        long firstSeed = Long.parseLong(arguments[2]);
        for (long seed = firstSeed; seed < firstSeed + Integer.parseInt(arguments[3]); seed++) {
            Input.start(seed);
            Method[] functions = Class.forName(form + ".p" + seed + ".Program").getMethods();
            Arrays.sort(functions, Comparator.comparing(Method::getName));
            for (Method function : functions) {
                if (function.getName().matches("entry\\d+")) {
                    call(function, rounds);
                }
            }
            System.out.println(seed + " " + Input.checksum());
            if (form.equals("logged")) {
                Files.write(Paths.get("p" + seed + ".log"), Log.drain());
            }
        }
    }

    private static void call(Method function, int rounds) throws ReflectiveOperationException {
        for (int round = 0; round < rounds; round++) {
            try {
                Input.note((Integer) function.invoke(null, Input.roll(), Input.roll()));
            } catch (InvocationTargetException failure) {
                if (!(failure.getCause() instanceof IllegalStateException || failure.getCause() instanceof AssertionError)) {
                    throw failure;
                }
                Input.note(-2);
            }
        }
    }
}
