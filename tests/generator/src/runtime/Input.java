package runtime;

import java.util.Arrays;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;

/** Values that no compiler can foresee. A program and its twin get the same ones, as long as they ask alike. */
public final class Input {
    public enum Size { SMALL, MEDIUM, LARGE }

    public static final class Resource implements AutoCloseable {
        public int size() {
            return roll();
        }

        @Override
        public void close() {
            note(-1);
        }
    }

    /** "Aa" and "BB" have the same hash. */
    private static final String[] WORDS = {"a", "b", "Aa", "BB", "other"};

    private static Random random;
    private static int checksum;

    private Input() {}

    static void start(long seed) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        checksum = 0;
    }

    static int checksum() {
        return checksum;
    }

    public static void note(int value) {
        checksum = checksum * 31 + value;
    }

    /** From 0 to 7. */
    public static int roll() {
        return random.nextInt(8);
    }

    /** From 0 to 3. */
    public static int few(int value) {
        note(value);
        return random.nextInt(4);
    }

    public static boolean flip(int value) {
        return few(value) < 2;
    }

    public static boolean mostly(int value) {
        return few(value) > 0;
    }

    public static int risky(int value) {
        if (!mostly(value)) {
            throw new IllegalStateException();
        }
        return roll();
    }

    public static Integer numberOrNull(int value) {
        return flip(value) ? null : roll();
    }

    public static int[] numbers(int value) {
        int[] numbers = new int[few(value)];
        Arrays.setAll(numbers, index -> roll());
        return numbers;
    }

    public static Iterable<Integer> list(int value) {
        return Arrays.stream(numbers(value)).boxed().collect(Collectors.toList());
    }

    public static String word() {
        return WORDS[random.nextInt(WORDS.length)];
    }

    public static String wordOrNull() {
        return roll() < 3 ? null : word();
    }

    public static Size size() {
        return Size.values()[random.nextInt(Size.values().length)];
    }

    public static Resource open(int value) {
        note(value);
        return new Resource();
    }

    /** Calls the function up to three times. */
    public static void repeat(IntUnaryOperator function) {
        for (int number : numbers(0)) {
            note(function.applyAsInt(number));
        }
    }
}
