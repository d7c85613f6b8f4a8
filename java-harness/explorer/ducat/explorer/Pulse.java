package ducat.explorer;

import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.locks.LockSupport;

/** Says in a mapped file which call is running. From that, ducat tells that one hangs, or which one ended the JVM. */
final class Pulse {
    static final int NO_TRIAL = -1;
    private static final int BEATS = 0, TRIAL = 4, STEP = 8, IS_OUT_OF_MEMORY = 12;
    private static final int MAX_BEATS_OF_WORK = 6000;

    private final MappedByteBuffer file;
    private int beats;

    Pulse(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            file = channel.map(FileChannel.MapMode.READ_WRITE, 0, 16);
        }
    }

    void beat(int trial) {
        beat(trial, 0);
    }

    void beat(int trial, int step) {
        file.putInt(BEATS, ++beats).putInt(TRIAL, trial).putInt(STEP, step);
    }

    /** Does work of the explorer's own, which may take longer than a call is allowed to. */
    void beatDuring(Runnable work) {
        Thread worker = new Thread(work, "ducat");
        worker.setDaemon(true);
        worker.start();
        for (int count = 0; worker.isAlive() && count < MAX_BEATS_OF_WORK; count++) {
            beat(NO_TRIAL);
            LockSupport.parkNanos(10_000_000);
        }
    }

    /** What a static field keeps would fail the calls that follow, so only a new JVM helps then. */
    void recoverMemory() {
        file.putInt(IS_OUT_OF_MEMORY, 1);
        Runtime runtime = Runtime.getRuntime();
        runtime.gc();
        if (runtime.totalMemory() - runtime.freeMemory() > runtime.maxMemory() / 4) {
            runtime.halt(1);
        }
        file.putInt(IS_OUT_OF_MEMORY, 0);
    }
}
