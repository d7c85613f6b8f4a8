package canteen;

public class Tray {
    private final int deposit = Prices.deposit();

    public int deposit() {
        return deposit;
    }
}
