// Tests count the lines of each method from 1, starting at the first that has code.
class Samples {
    static void f(int x) {}

    static int straight(int x) {
        int y = x + 1;
        return y * 2;
    }

    static void calls(int x) {
        f(x);
        f(x);
    }

    static int joins(boolean c) {
        int x = 1;
        if (c)
            x = 2;
        return x;
    }

    static void twoVariables(boolean c) {
        int x = 1, y = 1;
        if (c) { x = 2; y = 2; }
        f(x + y);
    }

    static int sum(int[] values) {
        int sum = 0;
        for (int i = 0; i < values.length; i++) sum += values[i];
        return sum;
    }

    static void callsInLoop(int[] values) {
        for (int i = 0; i < values.length; i++) f(values[i]);
    }

    static int[] changes(int[] box, boolean c) {
        if (c)
            box[0] = 1;
        return box;
    }

    static int twoPaths(boolean c, int x) {
        if (c)
            f(0);
        return x;
    }

    static int receivers(Counter counter, String text) {
        counter.add();
        return text.length();
    }
}

class Counter implements Cloneable {
    int count;

    void add() {
        count++;
    }

    int afterAdding() {
        add();
        return count;
    }

    Object copy() throws CloneNotSupportedException {
        return super.clone();
    }

    static Counter create() {
        return new Counter();
    }
}

class CounterTest {
    static void resets(Counter counter) {
        counter.count = 0;
    }
}

interface Empty {}
