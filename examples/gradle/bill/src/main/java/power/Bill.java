package power;

public final class Bill {
    private Bill() {}

    public static int cents(int earlier, int later, boolean isNight) {
        int price = isNight ? 20 : 30;
        return price * Meter.units(earlier, later);
    }
}
