package shop;

/** Standard shipping is free for members. Express costs everyone 80 cents a kilo on top. */
public final class Shipping {
    private Shipping() {}

    public static int cents(int kilos, boolean member, boolean express) {
        int rate = 40;
        if (member) {
            rate = 0;
        }
        int cost = kilos * rate;
        if (express) {
            cost += 2 * kilos * rate;
        }
        return cost;
    }
}
