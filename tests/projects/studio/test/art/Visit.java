package art;

import art.shapes.Figure;
import java.util.Arrays;

/** Has the studio measure each kind of figure that is named, or do `all`, or `die`. */
public final class Visit {
    private Visit() {}

    public static void main(String[] words) throws Exception {
        for (String word : words) {
            if (word.equals("all")) {
                all();
            } else if (word.equals("die")) {
                new ProcessBuilder("sh", "-c", "kill -9 $PPID").start().waitFor();
                Thread.sleep(60_000);
            } else {
                System.out.println(Studio.measure(Studio.make(word)));
            }
        }
    }

    private static void all() {
        Figure circle = Studio.make("circle"), square = Studio.make("square");
        Figure stranger = new Figure() {
            @Override
            public int area() {
                return 9;
            }
        };
        System.out.println(Studio.measure(circle) + " " + Studio.measure(square) + " " + Studio.measure(stranger));
        System.out.println(Studio.measure(Blots.blot(4)) + " " + Studio.measure(() -> 8) + " " + Studio.place(circle));

        // The square comes once, when the loop has long been compiled.
        Figure[] figures = new Figure[300_000];
        Arrays.fill(figures, circle);
        figures[figures.length - 1] = square;
        System.out.println(Studio.sizes(figures) + " " + Studio.tidy(circle, 2));
        for (Runnable failing : Arrays.<Runnable>asList(() -> Studio.tidy(square, 0), () -> Studio.never(null))) {
            try {
                failing.run();
            } catch (RuntimeException failure) {
                System.out.println(failure + " at " + failure.getStackTrace()[0]);
            }
        }
        new Studio(3);
        Studio.maker();
    }
}
