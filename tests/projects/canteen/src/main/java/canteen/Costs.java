package canteen;

/** Runs no code after its first use. */
public class Costs {
    public static final int RENT = Prices.rent();
}
