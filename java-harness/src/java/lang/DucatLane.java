package java.lang;

import java.lang.ref.WeakReference;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/** The call that the project's code has open on one thread. A thread-local would show in the program's threads. */
public final class DucatLane extends WeakReference<Thread> {
    /** Each is a list, by the threads' ids. */
    private static final DucatLane[] LANES = new DucatLane[4096];

    /** Most tests run on the thread that starts the JVM. To the JIT these are constants. */
    private static final long MAIN_ID = DucatCalls.threadId();
    private static final DucatLane MAIN = new DucatLane(MAIN_ID, null);

    private final long id;
    private DucatLane next;

    /** The {@linkplain DucatContexts context} of the innermost call, or 0. Probes set it themselves. */
    public int call;

    /** The last call that a constructor has made of another on the same object, and the call of the outermost one. */
    private int delegation, construction;

    private DucatLane(long id, DucatLane next) {
        super(Thread.currentThread());
        this.id = id;
        this.next = next;
    }

    @ForceInline @java.lang.invoke.ForceInline
    public static DucatLane current() {
        long id = DucatCalls.threadId();
        return id == MAIN_ID ? MAIN : of(id);
    }

    private static DucatLane of(long id) {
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
    public static void delegate(DucatLane lane, int call, int creation) {
        lane.call = lane.delegation = call;
        lane.construction = creation;
    }

    /** As a constructor starts, the call of the outermost one on its object. */
    @ForceInline @java.lang.invoke.ForceInline
    public static int creation(DucatLane lane) {
        return lane.call == lane.delegation ? lane.construction : lane.call;
    }
}
