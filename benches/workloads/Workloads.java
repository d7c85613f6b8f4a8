import java.util.concurrent.Callable;

/** Repeats one workload, and prints the time of its best round, by which the JIT has done its work. */
public final class Workloads {
    private static final int ROUNDS = 25;

    private Workloads() {}

    private static Callable<Object> named(String name) throws Exception {
        switch (name) {
            case "matrices": return new Matrices();
            case "bzip2": return new Bzip2();
            case "guava": return new Guava();
            case "jackson": return new Jackson();
            case "h2": return new Database();
            case "ecj": return new Compiler();
            case "threads": return new Threads();
            default: throw new IllegalArgumentException(name);
        }
    }

    public static void main(String[] arguments) throws Exception {
        Callable<Object> round = named(arguments[0]);
        long best = Long.MAX_VALUE;
        int results = 0;
        for (int number = 0; number < ROUNDS; number++) {
            long start = System.nanoTime();
            results += round.call().hashCode();
            best = Math.min(best, System.nanoTime() - start);
        }
        System.out.println("results " + results);
        System.out.println("warm " + best / 1e9);
    }
}
