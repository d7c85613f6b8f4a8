package java.lang;

import jdk.internal.vm.annotation.ForceInline;

/** Hands the numbers of a call's arguments from the caller to the callee, which runs next on the same thread. */
public final class DucatHandovers {
    private static final int THREAD_BITS = 12;

    /** A cache line for each thread, of which two words are used: whose turn it is, and the numbers. */
    private static final long HANDOVERS = DucatOffHeap.allocate(8 << THREAD_BITS);

    private DucatHandovers() {}

    /** Initialises the class now, and not in the middle of a probe. */
    static void link() {}

    @ForceInline @java.lang.invoke.ForceInline
    static void pass(int callee, int numbers) {
        long thread = DucatThread.threadId();
        int slot = slotOf(thread);
        DucatOffHeap.set(HANDOVERS, slot, thread << 32 | callee);
        DucatOffHeap.set(HANDOVERS, slot + 1, thread << 32 | numbers);
    }

    /** Both words name the thread, so that two which share a slot can only lose a handover. */
    @ForceInline @java.lang.invoke.ForceInline
    static int take(int callee) {
        long thread = DucatThread.threadId();
        int slot = slotOf(thread);
        long numbers = DucatOffHeap.get(HANDOVERS, slot + 1);
        if (DucatOffHeap.get(HANDOVERS, slot) != (thread << 32 | callee) || (int) (numbers >>> 32) != (int) thread) {
            return 0;
        }
        DucatOffHeap.set(HANDOVERS, slot, 0);
        return (int) numbers;
    }

    /** For when the call has failed, or has gone to another method than the callee. */
    @ForceInline @java.lang.invoke.ForceInline
    public static void drop() {
        DucatOffHeap.set(HANDOVERS, slotOf(DucatThread.threadId()), 0);
    }

    @ForceInline @java.lang.invoke.ForceInline
    private static int slotOf(long thread) {
        return ((int) thread & (1 << THREAD_BITS) - 1) << 3;
    }
}
