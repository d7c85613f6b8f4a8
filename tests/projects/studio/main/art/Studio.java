package art;

import art.shapes.Circle;
import art.shapes.Figure;
import art.shapes.Shape;
import art.shapes.Square;
import art.shapes.Star;
import java.util.function.Supplier;

/** Each comment has the edges of its line after `Visit all`: + for met, - for never met. */
public final class Studio {
    private final Figure model = new Square(); //? new +Square

    public Studio() {}

    public Studio(int size) {
        model.size = size; //? write -Circle +Square -Star
    }

    public static Figure make(String kind) {
        Figure.made++; //? static-read +Figure; static-write +Figure
        if (kind.equals("star")) {
            return new Star(); //? new -Star
        }
        return kind.equals("circle") ? new Circle() : new Square(); //? new +Circle; new +Square
    }

    public static int measure(Shape shape) {
        return shape.area(); //? call +Blots +Circle +Square -Star
    }

    public static String place(Figure figure) {
        figure.weight = 7L; //? write +Circle -Square -Star
        return figure.move(1L, "up", 2.5, Circle.unit(), 4f); //? static-call +Figure; call +Circle -Square -Star
    }

    /** The loop has no call, so its later rounds run in a copy without the probes of method scope. */
    public static int sizes(Figure[] figures) {
        int sum = 0;
        for (int i = 0; i < figures.length; i++) {
            sum += figures[i].size; //? read +Circle +Square -Star
        }
        return sum;
    }

    public static int tidy(Figure figure, int share) {
        try {
            return 6 / share;
        } finally {
            figure.size = 1; //? write +Circle +Square -Star
        }
    }

    public static int never(Figure figure) {
        return figure.area(); //? call -Circle -Square -Star
    }

    public static Supplier<Figure> maker() {
        return Circle::new; //? reference +Circle
    }

    public static void main(String[] kinds) {
        System.out.println(measure(new Circle())); //? new -Circle; static-call -Studio
    }
}
