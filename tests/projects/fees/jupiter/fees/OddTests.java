package fees;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.util.concurrent.CyclicBarrier;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

final class OddTests {
    private OddTests() {}

    @Execution(ExecutionMode.CONCURRENT)
    static class Together {
        private static final CyclicBarrier BOTH = new CyclicBarrier(2);

        @RepeatedTest(2)
        void meet() throws Exception {
            BOTH.await();
            Fee.of(false, false);
            BOTH.await();
        }
    }

    static class Hot {
        /** The JIT compiles the method in the first of these. */
        @RepeatedTest(3)
        void spins() {
            for (int round = 0; round < 400_000; round++) {
                Fee.of(round % 2 == 0, false);
            }
        }
    }

    static class Launches {
        @Test
        void others() {
            LauncherFactory.create()
                    .execute(LauncherDiscoveryRequestBuilder.request().selectors(selectClass(FeeTest.class)).build());
        }
    }

    static class Exits {
        @Test
        void early() {
            Fee.of(false, false);
            System.exit(0);
        }
    }
}
