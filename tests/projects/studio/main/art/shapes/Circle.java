package art.shapes;

public final class Circle extends Figure {
    @Override
    public int area() {
        return 3 * size;
    }
}
