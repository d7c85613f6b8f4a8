import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/** The same hot code on every core at once. */
final class Threads implements Callable<Object> {
    private final Guava work = new Guava();

    @Override
    public Object call() {
        int threads = Math.max(2, Runtime.getRuntime().availableProcessors());
        return IntStream.range(0, threads).parallel().map(thread -> work.call().hashCode()).sum();
    }
}
