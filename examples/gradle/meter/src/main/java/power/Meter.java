package power;

public final class Meter {
    private Meter() {}

    /** The dial has five digits, and starts again after the last. */
    public static int units(int earlier, int later) {
        int units = later - earlier;
        if (units < 0) {
            units += 100_000;
        }
        return units;
    }
}
