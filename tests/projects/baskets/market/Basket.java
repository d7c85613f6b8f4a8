package market;

public class Basket extends Container {
    static int made;
    private int total;
    private String owner;

    public Basket() {
        made++;
    }

    public void add(int price) {
        if (price > 0) {
            total += price;
        }
    }

    public void clear() {
        total = 0;
    }

    public int total() {
        return total;
    }

    public int checkout(boolean keeps) {
        int rate = 2;
        if (keeps) {
            rate = 3;
        }
        int due = scaled(rate);
        if (!keeps) {
            forget();
        }
        return due;
    }

    private int scaled(int factor) {
        return factor * 100;
    }

    private void forget() {
        owner = "nobody";
    }

    public void lend(String name) {
        owner = name;
        if (name.isEmpty()) {
            throw new IllegalArgumentException();
        }
        owner = "shop";
    }

    public boolean sharesOwnerWith(Basket other) {
        return owner == other.owner;
    }

    public int weigh() {
        tare();
        return weight;
    }

    public boolean isEmpty() {
        if (total == 0) {
            return true;
        }
        return false;
    }

    public void fill() {
        label = "full";
    }

    public static int made() {
        return made;
    }

    public class Tag {
        public int price() {
            return total;
        }
    }

    public static void main(String[] words) {
        Basket basket = new Basket();
        basket.add(5);
        basket.total();
        basket.isEmpty();
        basket.checkout(true);
        basket.weigh();
        basket.clear();
    }
}
