package kiosk;

import java.util.Arrays;
import java.util.List;

/** Has the shape of the example in Bluemke and Rembiszewski's paper on DFC, and the same mistake. */
public final class Kiosk {
    private final List<Snack> shelf = Arrays.asList(new Snack(10), new Snack(30), new Snack(50));
    private final double levyRate = Double.parseDouble("0.2");
    private final boolean chargesLevy;
    private final double rebateFrom;

    Kiosk(boolean chargesLevy, double rebateFrom) {
        this.chargesLevy = chargesLevy;
        this.rebateFrom = rebateFrom;
    }

    Tab serve(Guest guest) {
        Tab tab = new Tab();
        for (int place = 0; place < shelf.size(); place++) {
            Snack snack = shelf.get(place);
            if (guest.wants(snack)) {
                tab.charge(snack.price());
            }
        }
        double levy = levyRate * tab.sum();
        double rebate = tab.sum() * guest.rebateRate();
        if (chargesLevy) {
            tab.charge(levy);
        }
        if (guest.isRegular()) {
            if (tab.sum() > rebateFrom) {
                tab.refund(rebate);
            }
        }
        tab.seal();
        if (tab.sum() <= guest.cash()) {
            tab.settle();
            guest.spend(tab.sum());
        } else {
            tab.scrap();
        }
        return tab;
    }

    /** Runs as many of the six cases as its argument says. */
    public static void main(String[] words) {
        boolean[] levies = {false, true, false, false, true, false};
        boolean[] regulars = {false, false, true, true, true, false};
        int[] thresholds = {200, 200, 20, 200, 20, 200};
        int[] purses = {100, 100, 100, 100, 100, 50};
        for (int test = 0; test < Integer.parseInt(words[0]); test++) {
            Kiosk kiosk = new Kiosk(levies[test], thresholds[test]);
            kiosk.serve(new Guest(Arrays.asList(kiosk.shelf.get(0), kiosk.shelf.get(2)), regulars[test], purses[test]));
        }
    }
}
