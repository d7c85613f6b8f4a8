/** Loops with one way round, each left after 0 to 5 rounds, and entered with different definitions. */
final class Circuits {
    private int total;

    static int sum(int[][] rows, int count, boolean doubles) {
        int factor = 1;
        if (doubles) {
            factor = 2;
        }
        int sum = 0;
        for (int index = 0; index < count; index++) {
            int[] row = rows[index];
            sum += row[0]
                    * factor;
        }
        return sum;
    }

    static int find(int[] values, int wanted) {
        int previous = -1;
        for (int value : values) {
            if (value == wanted) {
                return previous;
            }
            previous = value;
        }
        return -previous;
    }

    static long partlyGuarded(int[] values, int divisor) {
        long result = 1;
        int index = 0;
        do {
            result += values[index];
            try {
                result = result * 7 / --divisor;
            } catch (ArithmeticException byZero) {
                return -result - index;
            }
            result++;
        } while (++index < 7);
        return result;
    }

    void oneAfterAnother(int first, int second) {
        while (first-- > 0) {
            total += first;
        }
        while (second > 0 && total != 7) {
            total += second;
            second--;
        }
    }

    static int resumesAfterFailure(int[] values) {
        int index = 0;
        int step = 1;
        while (true) {
            try {
                while (index < 12) {
                    values[0] += step / values[index++ % values.length];
                }
                return values[0];
            } catch (ArithmeticException byZero) {
                step = 5;
            }
        }
    }

    public static void main(String[] arguments) {
        for (int rounds = 0; rounds < 6; rounds++) {
            int[][] rows = {{1}, {2}, {3}, {4}, null};
            int[] values = {3, 1, 4, 0, 5};
            Circuits object = new Circuits();
            object.oneAfterAnother(rounds, 5 - rounds);
            System.out.println(object.total + " " + find(values, rounds) + " " + resumesAfterFailure(values));
            try {
                System.out.println(sum(rows, rounds, rounds == 4));
                rows[3] = new int[0];
                System.out.println(sum(rows, rounds, false));
            } catch (RuntimeException failure) {
                failure.printStackTrace(System.out);
            }
            try {
                System.out.println(partlyGuarded(values, rounds));
            } catch (RuntimeException failure) {
                failure.printStackTrace(System.out);
            }
        }
    }
}
