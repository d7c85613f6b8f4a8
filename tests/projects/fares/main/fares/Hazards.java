package fares;

import java.util.function.IntSupplier;

/** Each way in which a tag could get to a use that its value did not. */
class Hazards {
    static void direct(Gate gate, boolean low) {
        gate.charge(low ? 1 : 2); //> [direct]
    }

    /** One mock returns and one throws. The test then passes the same numbers itself. */
    static void mocked(Gate gate, boolean low) {
        gate.charge(low ? 3 : 4); //> [mocked]
    }

    /** One proxy hands the number on, and one changes it. */
    static void proxied(Gate gate, boolean low) {
        gate.charge(low ? 5 : 6); //> [proxied]
    }

    static void caught(Gate gate, boolean low, Runnable afterwards) {
        try {
            gate.charge(low ? 7 : 8); //> [caught]
        } catch (RuntimeException refused) {
            afterwards.run();
        }
    }

    /** The test has just got 20 from the real gate, and then gives this a mock that says 20. */
    static void mockedResult(Gate gate) {
        System.out.println(gate.fee(true)); //> -20@fee, !10@fee
    }

    /** One proxy hands the result on, and one changes it. */
    static void proxiedResult(Gate gate, boolean peak) {
        System.out.println(gate.fee(peak)); //> +20@fee, -10@fee
    }

    /** The test gives it a {@link Barrier}. */
    static void forwarded(Gate gate, boolean low) {
        gate.charge(low ? 9 : 19); //> [forwarded]
        System.out.println(gate.fee(true)); //> -20@fee, !10@fee
    }

    /** A proxy turns the sign of a number around, which changes only its highest bit. */
    static void signed(Scale scale, boolean heavy) {
        System.out.println(scale.kilos(heavy)); //> -2.5@kilos, -1.5@kilos
    }

    static class Scale {
        double kilos(boolean heavy) {
            return heavy ? 2.5 : 1.5; //> [kilos]
        }
    }

    static void fromRecursion(int depth) {
        int mark = depth == 0 ? 11 : 12; //> [mark]
        if (depth > 0) {
            fromRecursion(depth - 1);
            System.out.println(mark); //> !11@mark, +12@mark
        }
    }

    /** Two threads call it at once, one with each value. */
    static int inThreads(boolean left) {
        int side = left ? 13 : 14; //> [side]
        return left ? onLeft(side) : onRight(side);
    }

    private static int onLeft(int side) {
        return side * 2; //> +13@side, !14@side
    }

    private static int onRight(int side) {
        return side * 3; //> !13@side, +14@side
    }

    /** The test makes both, and runs only the older, on another thread. */
    static IntSupplier later(boolean early) {
        int hour = early ? 15 : 16; //> [hour]
        return () -> hour * 60; //> +15@hour, -16@hour
    }

    /** The same with equal values, which nothing tells apart. */
    static IntSupplier twins(boolean early, int given) {
        int hour = early ? given : 17; //> [twin]
        return () -> hour * 60; //> -given@entry, -17@twin
    }
}
