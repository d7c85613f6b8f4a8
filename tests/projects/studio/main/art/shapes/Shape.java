package art.shapes;

public interface Shape {
    int area();
}
