package lib.examples;

public final class Tour {
    public static int stops(int days) {
        return days > 3 ? days * 2 : days; //> example: an example
    }
}
