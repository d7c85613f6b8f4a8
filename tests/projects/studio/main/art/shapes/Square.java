package art.shapes;

public final class Square extends Figure {
    @Override
    public int area() {
        return size * size;
    }
}
