package rules;

public class Defaults {
    private static final int LIMIT = 10;
    private static int made;
    private static long seed = 7; //? [seed]
    private static final String NAME = String.valueOf(seed); //? Defaults.seed@seed intra-method

    private boolean isClosed;
    private final int serial;
    private int early;

    public Defaults() {
        serial = made++; //? [made], Defaults.made@default intra-class, Defaults.made@made intra-class
        early += LIMIT; //? this.early@default intra-method
    }

    public void close() {
        isClosed = true; //? [close]
    }

    public int read() {
        if (isClosed) { //? this.isClosed@default intra-class false, this.isClosed@default intra-class true infeasible
            //? this.isClosed@close intra-class true, this.isClosed@close intra-class false infeasible
            return -1;
        }
        return serial; //? this.serial@made intra-class
    }

    public static String name() {
        return NAME;
    }
}
