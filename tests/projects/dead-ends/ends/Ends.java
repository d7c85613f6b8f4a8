package ends;

/** A comment has the reason for each infeasible pair whose use is on its line. The other pairs are feasible. */
public final class Ends {
    private boolean plain;
    private volatile boolean shared;
    private static int sink;

    static void constant(int[] values) {
        boolean found = false;
        if (values.length > 0) {
            found = true;
        }
        if (found) { //! `found` is false, so the condition is never true | `found` is true, so the condition is never false
            sink++;
        }
    }

    static void counter() {
        for (int i = 0; i < 10; i++) { //! `i` is 0, so the condition is never false
            sink += i;
        }
    }

    static int nullness(boolean wanted) {
        String text = null;
        if (wanted) {
            text = "yes";
        }
        if (text != null) { //! `text` is null, so the condition is never true | `text` is `"yes"`, so the condition is never false
            return text.length(); //! `text` is null, so the condition is never true
        }
        return 0;
    }

    static int repeated(int low, int high) {
        int bound = 0;
        if (low < high) {
            bound = high;
        }
        if (high > low) {
            return bound; //! `high` is at most `low` after line 38, so the condition is never true
        }
        return -bound; //! `high` is greater than `low` after line 38, so the condition is never false
    }

    static int chosen(boolean flag, long start) {
        long mode = flag ? 1 : 2;
        if (mode > 2) { //! `mode` is from 1 to 2, so the condition is never true
            return (int) start; //! `mode` is from 1 to 2, so the condition is never true
        }
        return 0;
    }

    int field() {
        plain = true;
        return plain ? 1 : 0; //! `plain` is true, so the condition is never false
    }

    int fieldAfterCall(boolean clears) {
        plain = true;
        keep(!clears);
        return plain ? 1 : 0;
    }

    int fieldUnderAnotherName(Ends other) {
        plain = true;
        other.plain = false;
        return plain ? 1 : 0;
    }

    int volatileField() {
        shared = true;
        return shared ? 1 : 0;
    }

    private void keep(boolean value) {
        plain = value;
    }

    static int overflow(int value) {
        if (value > 0) {
            int next = value + 1;
            return next > 0 ? 1 : 0;
        }
        return 0;
    }

    static int notANumber(double one, double other) {
        if (one < other) {
            return 0;
        }
        return one >= other ? 1 : 2;
    }

    static int beforeTheStore(int n) {
        int steps = 0;
        while (n-- > 0) {
            steps = n == 0 ? steps : 1;
        }
        return steps;
    }

    static int interrupted(int divisor) {
        int stage = 0;
        try {
            stage = 10 / divisor;
        } catch (ArithmeticException zero) {
            sink++;
        }
        return stage;
    }

    public static void main(String[] words) {
        Ends ends = new Ends();
        for (int value : new int[] {0, 1, 3, Integer.MAX_VALUE}) {
            constant(new int[value % 2]);
            counter();
            nullness(value > 0);
            repeated(1, value);
            chosen(value > 0, value);
            ends.field();
            ends.fieldAfterCall(value > 0);
            ends.fieldUnderAnotherName(value > 0 ? ends : new Ends());
            overflow(value);
            notANumber(value == 3 ? Double.NaN : value, 1);
            beforeTheStore(value % 4);
            interrupted(value);
        }
    }
}
