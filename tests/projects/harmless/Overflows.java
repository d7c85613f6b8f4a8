/** Runs code for the first time with no stack left. */
final class Overflows {
    private static int depth;
    private static int recoveries;

    private Overflows() {}

    static void descend() {
        try {
            depth++;
            descend();
        } catch (StackOverflowError full) {
            recoveries = depth > 100 ? 1 : 0;
        }
    }

    public static void main(String[] arguments) {
        descend();
        System.out.println(recoveries);
    }
}
