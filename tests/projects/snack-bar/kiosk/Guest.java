package kiosk;

import java.util.List;

final class Guest {
    private final List<Snack> wishes;
    private final boolean isRegular;
    private double cash;

    Guest(List<Snack> wishes, boolean isRegular, double cash) {
        this.wishes = wishes;
        this.isRegular = isRegular;
        this.cash = cash;
    }

    boolean wants(Snack snack) {
        return wishes.contains(snack);
    }

    boolean isRegular() {
        return isRegular;
    }

    double rebateRate() {
        return 0.1;
    }

    double cash() {
        return cash;
    }

    void spend(double amount) {
        cash -= amount;
    }
}
