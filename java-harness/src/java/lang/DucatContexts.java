package java.lang;

import java.lang.reflect.Field;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/**
 * The probes of context scope.
 *
 * <p>A <i>frame</i> is the agent's number for a method with the calls that led to it. A <i>context</i> is a frame in
 * the high half of a long, and in the low half the line of a call or the number of a field access. An object keeps the
 * context of its creation, and that of each field's last write.
 *
 * <p>The probes never fall silent, so inlining them costs the JIT more time than it saves.
 */
public final class DucatContexts {
    /** Marks a constructor's call of another one on the same object, around which it can have no handler. */
    private static final long DELEGATES = 1 << 16;

    /** The frame of code that ran when there was no room to ask for one. */
    private static final int LOST = -1;

    /** The numbers of a field's shadow in class scope that stand for no write. */
    private static final int NO_WRITE = 1;

    private static final int OFFSET_BITS = 21;
    private static final long OFFSET = (1 << OFFSET_BITS) - 1;

    /** For each access, the offsets of the shadows: class scope's, the write's and the creation's. */
    @Stable @java.lang.invoke.Stable
    private static final long[] PLACES = new long[1 << 19];

    private static final DucatKnown FRAMES = new DucatKnown();
    private static final DucatKnown READS = new DucatKnown();

    private DucatContexts() {}

    /** Links the native methods now, since linking runs Java code that a probe must not set off. */
    static void link() {
        findShadows(null, 0, null);
        intern(0, 0);
        publish(0, 0, 0);
        DucatLane.current();
    }

    /** False if it cannot tell yet. A field that has no shadows leaves the array empty. */
    private static native boolean findShadows(Class<?> owner, int access, Field[] shadows);

    private static native int intern(long call, int method);

    private static native void publish(long creation, long write, long read);

    @DontInline @java.lang.invoke.DontInline
    public static int depth() {
        return DucatLane.current().depth;
    }

    @DontInline @java.lang.invoke.DontInline
    public static int frame(int method) {
        DucatLane lane = DucatLane.current();
        return frameUnder(lane.calls[lane.depth], method);
    }

    /** Chains start anew in a static initialiser, since any code may be the first to need it. */
    public static int initialiser(int method) {
        return frameUnder(0, method);
    }

    @ForceInline @java.lang.invoke.ForceInline
    private static int frameUnder(long call, int method) {
        int frame = (int) FRAMES.get(call | Long.MIN_VALUE, method, 1);
        return frame != 0 ? frame : newFrame(call, method);
    }

    @DontInline @java.lang.invoke.DontInline
    private static int newFrame(long call, int method) {
        try {
            int frame = intern(call, method);
            FRAMES.put(call | Long.MIN_VALUE, method, 1, frame);
            return frame;
        } catch (StackOverflowError | OutOfMemoryError noRoom) {
            return LOST;
        }
    }

    @ForceInline @java.lang.invoke.ForceInline
    public static long context(int frame, int place) {
        return (long) frame << 32 | place;
    }

    @DontInline @java.lang.invoke.DontInline
    public static void call(int depth, int frame, int line) {
        DucatLane.current().open(depth + 1, context(frame, (char) line));
    }

    @DontInline @java.lang.invoke.DontInline
    public static void delegate(int depth, int frame, int line) {
        DucatLane.current().open(depth + 1, context(frame, (char) line) | DELEGATES);
    }

    @DontInline @java.lang.invoke.DontInline
    public static void leave(int depth) {
        DucatLane.current().depth = depth;
    }

    /** The depth to go back to if a constructor throws, which also ends those that have delegated to it. */
    @DontInline @java.lang.invoke.DontInline
    public static int floor() {
        return belowDelegations(DucatLane.current());
    }

    /** The call of the outermost constructor. */
    @DontInline @java.lang.invoke.DontInline
    public static long creation() {
        DucatLane lane = DucatLane.current();
        return lane.calls[belowDelegations(lane)];
    }

    private static int belowDelegations(DucatLane lane) {
        int below = lane.depth;
        while ((lane.calls[below] & DELEGATES) != 0) {
            below--;
        }
        return below;
    }

    @DontInline @java.lang.invoke.DontInline
    public static void write(Object owner, int frame, int access) {
        long place = placeOf(owner, access);
        if (place > 0) {
            DucatFields.UNSAFE.putLong(owner, place >>> OFFSET_BITS & OFFSET, context(frame, access));
        }
    }

    @DontInline @java.lang.invoke.DontInline
    public static void read(Object owner, int frame, int access) {
        long place = placeOf(owner, access);
        if (place > 0 && (DucatFields.UNSAFE.getByte(owner, place >>> 2 * OFFSET_BITS) & 0xFF) > NO_WRITE) {
            long creation = DucatFields.UNSAFE.getLong(owner, place & OFFSET);
            met(creation, DucatFields.UNSAFE.getLong(owner, place >>> OFFSET_BITS & OFFSET), context(frame, access));
        }
    }

    private static void met(long creation, long write, long read) {
        if (READS.get(read, write | Long.MIN_VALUE, creation | Long.MIN_VALUE) == 0) {
            newRead(creation, write, read);
        }
    }

    @DontInline @java.lang.invoke.DontInline
    private static void newRead(long creation, long write, long read) {
        try {
            publish(creation, write, read);
            READS.put(read, write | Long.MIN_VALUE, creation | Long.MIN_VALUE, 1);
        } catch (StackOverflowError | OutOfMemoryError noRoom) {
            // The next such read asks again.
            return;
        }
    }

    /** Not positive if there is nothing to do. For null, the access is about to throw. */
    @ForceInline @java.lang.invoke.ForceInline
    private static long placeOf(Object owner, int access) {
        long place = PLACES[access];
        return owner == null ? 0 : place != 0 ? place : findPlace(owner.getClass(), access);
    }

    @DontInline @java.lang.invoke.DontInline
    private static long findPlace(Class<?> owner, int access) {
        try {
            Field[] shadows = new Field[3];
            if (!findShadows(owner, access, shadows)) {
                return 0;
            }
            long place = 0;
            for (Field shadow : shadows) {
                long offset = shadow == null ? DucatFields.NOWHERE : DucatFields.offsetOf(shadow);
                place = place < 0 || offset <= 0 || offset > OFFSET ? DucatFields.NOWHERE : place << OFFSET_BITS | offset;
            }
            return PLACES[access] = place;
        } catch (StackOverflowError | OutOfMemoryError noRoom) {
            return 0;
        }
    }
}
