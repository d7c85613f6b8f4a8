package shop;

public class Supplier {
    public int usualAmount() {
        return 12;
    }
}
