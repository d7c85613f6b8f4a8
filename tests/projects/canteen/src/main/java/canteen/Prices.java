package canteen;

public class Prices {
    public static int soup(boolean large) {
        int cents = 300;
        if (large) {
            cents += 100;
        }
        return cents;
    }

    public static int tea(int cups) {
        return 150 * cups;
    }

    static int rent() {
        return 900;
    }

    static int tip() {
        return 50;
    }

    static int deposit() {
        return 25;
    }
}
