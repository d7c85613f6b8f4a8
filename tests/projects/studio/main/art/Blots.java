package art;

import art.shapes.Shape;

public final class Blots {
    private Blots() {}

    public static Shape blot(int area) {
        return () -> area;
    }
}
