package trip;

/** Has a gap of each kind. The tests of the views name its lines. */
public final class Routes {
    private int visits = 1;

    Routes() {}

    Routes(int extra) {
        System.out.println(visits + extra);
    }

    static int fare(int stops, boolean flat) {
        int fare = 5;
        if (flat) {
            fare = 9;
        }
        int total = 0;
        for (int stop = 0; stop < stops; stop++) {
            total += fare;
        }
        return total;
    }

    static int fare(String zone) {
        int fare = 1;
        switch (zone) {
            case "far":
                fare = 3;
                break;
            case "near":
                return fare;
            default:
                fare = 2;
        }
        return fare;
    }

    static int parse(String text) {
        int step = 0;
        try {
            step = 1;
            int number = Integer.parseInt(text);
            step = 2;
            return 10 / number;
        } catch (NumberFormatException exception) {
            return step;
        } catch (ArithmeticException exception) {
            return -step;
        }
    }

    void close(Runnable task, boolean again, boolean soon) {
        int state = 0;
        try {
            task.run();
            state = 1;
        } finally {
            if (again && soon) {
                visits += state;
            }
        }
    }

    public static void main(String[] arguments) {
        System.out.println(fare(0, false) + fare(2, true) + fare("far") + parse("5"));
        new Routes().close(System.out::println, false, false);
    }
}
