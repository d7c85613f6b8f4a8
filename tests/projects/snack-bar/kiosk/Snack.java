package kiosk;

final class Snack {
    private final double price;

    Snack(double price) {
        this.price = price;
    }

    double price() {
        return price;
    }
}
