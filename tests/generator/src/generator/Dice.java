package generator;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/** All random choices. {@link Random}'s algorithm is specified, so every JDK makes the same ones. */
public final class Dice {
    private final Random random;

    public Dice(long seed) {
        // Neighbouring seeds would otherwise start with nearly the same numbers.
        random = new Random(seed * 0x9E3779B97F4A7C15L);
    }

    /** Both bounds are included. */
    public int between(int low, int high) {
        return low + random.nextInt(high - low + 1);
    }

    public boolean percent(int chance) {
        return random.nextInt(100) < chance;
    }

    public <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    public String pick(String... choices) {
        return pick(Arrays.asList(choices));
    }

    @SafeVarargs
    public final String buildOne(Supplier<String>... choices) {
        return choices[random.nextInt(choices.length)].get();
    }

    public void runOne(Runnable... choices) {
        pick(Arrays.asList(choices)).run();
    }
}
