package art.shapes;

public final class Star extends Figure {
    @Override
    public int area() {
        return 5;
    }
}
