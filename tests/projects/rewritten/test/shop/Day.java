package shop;

/** Of the seven branches of Stock, "morning" takes four, and "evening" adds two. Neither orders 0. */
public final class Day {
    private Day() {}

    public static void main(String[] arguments) {
        Stock stock = new Stock();
        if (arguments[0].equals("morning")) {
            stock.fill("as usual");
            System.out.println(stock.take(2));
        } else {
            stock.fill("1");
            System.out.println(stock.take(5));
        }
    }
}
