package post;

import java.util.logging.Logger;

/** Has a gap of each rank. The tests of `ducat gaps` name its lines. */
public class Counter {
    public static int postage(int grams, boolean local, boolean signed) {
        int rate = 3;
        if (local) {
            rate = 1;
        }
        if (signed) {
            return grams * rate + rate;
        }
        return grams;
    }

    public static void note(boolean late, boolean loud) {
        String word = "sent";
        if (late) {
            word = "held";
        }
        if (loud) {
            Logger.getGlobal().fine(word);
        }
    }

    public static int band(int grams) {
        int band = 1;
        if (grams * grams > 400) {
            band = 2;
        }
        if (grams % 7 == 0) {
            return band * 5;
        }
        return 0;
    }

    public static int weigh(int[] parcels) {
        int sum = 0;
        for (int parcel : parcels) {
            sum += parcel;
        }
        return sum;
    }

    public static int stamps(int count) {
        if (count < 0) {
            int debt = -count;
            return debt * debt;
        }
        return count;
    }

    public static int refund(int paid, boolean opened) {
        return opened ? paid / 2 : paid;
    }

    @Deprecated
    public static int francs(int cents) {
        return rounded(cents * 7);
    }

    private static int rounded(int amount) {
        return amount - amount % 5;
    }

    private static int forgotten(int amount) {
        return amount * 2;
    }

    public static String same(String text) {
        return text;
    }

    public static int shelf(int slot) {
        java.util.Objects.checkIndex(slot, 10);
        return Integer.bitCount(slot) > 3 ? 0 : 1;
    }

    public static String label(String town) {
        if (town.isEmpty()) {
            return "nowhere";
        }
        return town.trim();
    }

    public static String shout(String town) {
        return label(town).toUpperCase();
    }

    public static void main(String[] words) {
        postage(10, true, false);
        postage(10, false, true);
        note(true, false);
        note(false, true);
        band(30);
        band(7);
        weigh(new int[] {4});
        stamps(1);
        shelf(3);
        label("");
        shout("Ely");
    }
}
