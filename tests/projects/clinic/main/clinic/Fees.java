package clinic;

import jakarta.inject.Inject;
import java.util.Comparator;
import java.util.function.IntUnaryOperator;

/** Nothing reads a parameter whose name starts with "spare" or "needless". Only the latter are anomalies. */
class Fees implements Cloneable {
    @interface Handles {}

    @Inject
    Fees(Clock needlessClock) {}

    int flat(int days, int needlessWeight) {
        return days;
    }

    static int overwritten(int needlessStart) {
        needlessStart = flatRate(0);
        return needlessStart;
    }

    private static int flatRate(int unused) {
        return 3;
    }

    int hook(int spareHere) {
        return 0;
    }

    protected void extend(int spareForSubclasses) {}

    @Handles
    void handle(String spareEvent) {}

    static IntUnaryOperator functions(int captured, boolean byReference) {
        return byReference ? Fees::free : spareArgument -> captured;
    }

    private static int free(int spareDays) {
        return 0;
    }

    public static void main(String[] spareArguments) {}

    static class Higher extends Fees {
        Higher() {
            super(null);
        }

        @Override
        int hook(int days) {
            return days;
        }
    }

    class Inner {}

    enum Kind { DOG }

    record Stay(int days) {
        Stay {}
    }

    static class Unordered implements Comparator<String> {
        @Override
        public int compare(String spareOne, String spareOther) {
            return 0;
        }
    }
}
