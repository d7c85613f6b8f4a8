package depot.core;

/** Each test class takes a zone of its own, so the figures show it if one JVM's data is lost. */
public final class Rates {
    private Rates() {}

    public static int cents(int zone) {
        int rate = 900;
        switch (zone) {
            case 1 -> rate = 100;
            case 2 -> rate = 200;
            case 3 -> rate = 300;
            case 4 -> rate = 400;
            case 5 -> rate = 500;
            default -> { }
        }
        return rate;
    }
}
