package java.lang;

import java.lang.ref.WeakReference;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/** The calls that the project's code has open on one thread. A thread-local would show in the program's threads. */
public final class DucatThread extends WeakReference<Thread> {
    /** A hash table by the ids of threads, with a list in each slot. */
    private static final DucatThread[] THREADS = new DucatThread[4096];

    /** {@code getId} can be overridden. */
    private static final long THREAD_ID = DucatOffHeap.UNSAFE.objectFieldOffset(idField());

    /** Most tests run on the thread that starts the JVM. To the JIT these are constants. */
    private static final Thread MAIN_THREAD = Thread.currentThread();
    private static final DucatThread MAIN = new DucatThread(threadId(), null);

    private final long id;
    private DucatThread next;

    /** The {@linkplain DucatContexts context} of the innermost call, or 0. Probes set it themselves. */
    public int call;

    /** In flow scope, the record that the next call is to use or the next callee to find. */
    DucatCall handover = DucatCall.NONE;

    /** The last call that a constructor has made of another on the same object, and the call of the outermost one. */
    private int delegation, construction;

    private DucatThread(long id, DucatThread next) {
        super(Thread.currentThread());
        this.id = id;
        this.next = next;
    }

    private static java.lang.reflect.Field idField() {
        try {
            return Thread.class.getDeclaredField("tid");
        } catch (NoSuchFieldException unknownJvm) {
            throw new LinkageError("ducat cannot tell threads apart", unknownJvm);
        }
    }

    /** Initialises the class now, and not in the middle of a probe. */
    static void link() {}

    @ForceInline @java.lang.invoke.ForceInline
    static long threadId() {
        return DucatOffHeap.UNSAFE.getLong(Thread.currentThread(), THREAD_ID);
    }

    @ForceInline @java.lang.invoke.ForceInline
    public static DucatThread current() {
        return Thread.currentThread() == MAIN_THREAD ? MAIN : other();
    }

    private static DucatThread other() {
        long id = threadId();
        DucatThread entry = THREADS[(int) id & THREADS.length - 1];
        return entry != null && entry.id == id ? entry : search(id);
    }

    @DontInline @java.lang.invoke.DontInline
    private static DucatThread search(long id) {
        int slot = (int) id & THREADS.length - 1;
        DucatThread entry = find(THREADS[slot], id);
        if (entry != null) {
            return entry;
        }
        synchronized (THREADS) {
            // Without the lock, another thread's new entry may have seemed to end the list.
            entry = find(THREADS[slot], id);
            if (entry == null) {
                entry = new DucatThread(id, THREADS[slot]);
                for (DucatThread kept = entry; kept != null; kept = kept.next) {
                    while (kept.next != null && kept.next.hasEnded()) {
                        kept.next = kept.next.next;
                    }
                }
                THREADS[slot] = entry;
            }
            return entry;
        }
    }

    private static DucatThread find(DucatThread first, long id) {
        DucatThread entry = first;
        while (entry != null && entry.id != id) {
            entry = entry.next;
        }
        return entry;
    }

    private boolean hasEnded() {
        Thread thread = get();
        return thread == null || !thread.isAlive();
    }

    @ForceInline @java.lang.invoke.ForceInline
    public static void delegate(DucatThread entry, int call, int creation) {
        entry.call = entry.delegation = call;
        entry.construction = creation;
    }

    /** As a constructor starts, the call of the outermost one on its object. */
    @ForceInline @java.lang.invoke.ForceInline
    public static int creation(DucatThread entry) {
        return entry.call == entry.delegation ? entry.construction : entry.call;
    }
}
