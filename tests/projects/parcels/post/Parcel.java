package post;

import java.util.function.IntPredicate;

/** Has one gap of each kind. The tests of the exports know its line numbers. */
public class Parcel {
    static int cents(int kilos, boolean member, boolean express) {
        int rate = 40;
        if (member) {
            rate = 0;
        }
        int cost = kilos * rate;
        if (express) {
            cost += kilos * rate;
        }
        return cost;
    }

    static int zone(int code) {
        if (code < 0) {
            return -1;
        }
        return code / 100;
    }

    static void weigh(String label) {
        if (Integer.parseInt(label.trim()) > 30) {
            System.out.println("heavy");
        }
    }

    static void stamp(int count) {
        try {
            System.out.println(count);
        } finally {
            System.out.flush();
        }
    }

    static int unsent(int days) {
        return days + 1;
    }

    public static void main(String[] arguments) {
        cents(1, true, false);
        cents(1, false, true);
        zone(4200);
        stamp(1);
        IntPredicate unasked = kilos -> kilos > 30;
        Runnable unrun = new Runnable() { public void run() { unsent(1); } };
        try {
            weigh(null);
        } catch (NullPointerException expected) {
            System.out.println(unasked != null && unrun != null);
        }
    }
}
