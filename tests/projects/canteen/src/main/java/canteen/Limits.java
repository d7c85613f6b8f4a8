package canteen;

public class Limits {
    public static final int SEATS = 40;
}
