package java.lang;

import java.lang.ref.WeakReference;
import java.util.Arrays;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/** The calls that the project's code has open on one thread. A thread-local would show in the program's threads. */
final class DucatLane extends WeakReference<Thread> {
    /** Each is a list, by the threads' ids. */
    private static final DucatLane[] LANES = new DucatLane[4096];

    private final long id;
    private DucatLane next;

    /** The first is no call, and the one at {@code depth} the innermost. */
    long[] calls = new long[16];

    int depth;

    private DucatLane(long id, DucatLane next) {
        super(Thread.currentThread());
        this.id = id;
        this.next = next;
    }

    @ForceInline @java.lang.invoke.ForceInline
    static DucatLane current() {
        long id = DucatCalls.threadId();
        DucatLane lane = LANES[(int) id & LANES.length - 1];
        return lane != null && lane.id == id ? lane : search(id);
    }

    @DontInline @java.lang.invoke.DontInline
    private static DucatLane search(long id) {
        int slot = (int) id & LANES.length - 1;
        DucatLane lane = find(LANES[slot], id);
        if (lane != null) {
            return lane;
        }
        synchronized (LANES) {
            // Without the lock, another thread's new lane may have seemed to end the list.
            lane = find(LANES[slot], id);
            if (lane == null) {
                lane = new DucatLane(id, LANES[slot]);
                for (DucatLane kept = lane; kept != null; kept = kept.next) {
                    while (kept.next != null && kept.next.hasEnded()) {
                        kept.next = kept.next.next;
                    }
                }
                LANES[slot] = lane;
            }
            return lane;
        }
    }

    private static DucatLane find(DucatLane first, long id) {
        DucatLane lane = first;
        while (lane != null && lane.id != id) {
            lane = lane.next;
        }
        return lane;
    }

    private boolean hasEnded() {
        Thread thread = get();
        return thread == null || !thread.isAlive();
    }

    @ForceInline @java.lang.invoke.ForceInline
    void open(int at, long call) {
        if (at >= calls.length) {
            calls = Arrays.copyOf(calls, 2 * at);
        }
        calls[at] = call;
        depth = at;
    }
}
