package library;

public final class Loan {
    private Loan() {}

    public static int days(boolean isNew, boolean isRenewed) {
        int period = 28;
        if (isNew) {
            period = 7;
        }
        if (isRenewed) {
            return 2 * period;
        }
        return period;
    }
}
