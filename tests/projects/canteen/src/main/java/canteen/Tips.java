package canteen;

public class Tips {
    private static Integer usual;

    public static int usual() {
        if (usual == null) {
            usual = Prices.tip();
        }
        return usual;
    }
}
