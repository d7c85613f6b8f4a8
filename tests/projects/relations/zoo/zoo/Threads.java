package zoo;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

final class Threads {
    static void run() throws Exception {
        Animal cat = new Cat();
        Thread given = new Thread(() -> {
            cat.speak(); // meets Cat
        });
        given.start();
        given.join();
        Thread own = new Keeper();
        own.start();
        own.join();
        ExecutorService pool = Executors.newSingleThreadExecutor();
        pool.<Animal>submit(() -> new Fox()).get().speak(); // meets Fox
        CompletableFuture.<Animal>supplyAsync(Dog::new, pool).thenApply(dog -> dog).join().speak(); // meets Dog
        pool.shutdown();
        new ThreadLocal<Animal>() {
            @Override
            protected Animal initialValue() {
                return new Cat();
            }
        }.get().speak(); // meets Cat
    }

    static final class Keeper extends Thread {
        final Animal charge = new Dog();

        @Override
        public void run() {
            charge.speak(); // meets Dog
        }
    }
}
