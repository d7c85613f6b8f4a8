package kiosk;

final class Tab {
    private double sum;
    private String stage = "open";

    double sum() {
        return sum;
    }

    void charge(double amount) {
        sum += amount;
    }

    void refund(double amount) {
        charge(-amount);
    }

    void seal() {
        stage = "sealed";
    }

    void settle() {
        stage = "settled";
    }

    void scrap() {
        stage = "scrapped";
    }
}
