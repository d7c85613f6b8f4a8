package java.lang;

import jdk.internal.vm.annotation.ForceInline;

/** In a run with {@code --per-test}: notes which methods run, and which files and resources are used. */
public final class DucatTrace {
    /** A flag for each method. The agent reads and clears them whenever another test class takes over. */
    private static final int[] RAN = new int[1 << 18];

    private DucatTrace() {}

    /** It reads first, so that threads do not fight over the array. */
    @ForceInline @java.lang.invoke.ForceInline
    public static void ran(int method) {
        if (RAN[method] == 0) {
            RAN[method] = 1;
        }
    }

    /** For a number that is too large for one operand. */
    @ForceInline @java.lang.invoke.ForceInline
    public static void ran(int high, int low) {
        ran(high << 15 | low);
    }

    /** A static initialiser starts (1) or returns (0). */
    public static void initialises(int high, int low, int starts) {
        try {
            initialiser(high << 15 | low, starts);
        } catch (StackOverflowError noRoom) {
            // A native call needs more stack than the program's own.
            RAN[high << 15 | low] = 1;
        }
    }

    /** Links the native methods now, since linking runs Java code that may come back here. */
    static void link() {
        initialiser(-1, 0);
        access(-1, null);
    }

    private static native void initialiser(int method, int starts);

    /** The JDK's own methods call this. */
    public static native void access(int hook, Object subject);
}
