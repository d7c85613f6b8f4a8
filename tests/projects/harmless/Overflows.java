/** Runs code for the first time with no stack left. */
final class Overflows {
    private static int depth;
    private static int recoveries;

    private Overflows() {}

    static void descend(int step) {
        try {
            depth++;
            descend(step);
        } catch (StackOverflowError full) {
            recoveries = depth > 100 ? step : 0;
        }
    }

    public static void main(String[] arguments) {
        descend(arguments.length == 0 ? 1 : 2);
        System.out.println(recoveries);
    }
}
