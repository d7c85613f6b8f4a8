package art.shapes;

public abstract class Figure implements Shape {
    public static int made;
    public int size = 2;
    public long weight;

    public static int unit() {
        return 1;
    }

    public String move(long across, String why, double down, int steps, float turn) {
        return across + why + down + steps + turn + size + this.area();
    }
}
