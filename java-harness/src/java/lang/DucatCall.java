package java.lang;

import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * In flow scope, hands the tags of a call's arguments to the callee, and the tag of its result back.
 *
 * <p>The caller opens a record under the <i>key</i> of the callee's name and descriptor, and closes it however the call
 * ends. The callee takes the record as it starts, and gives its result to that record alone. A mock or a proxy may stand
 * between the two, so each value travels with its tag, and a tag counts only if the same value arrives.
 *
 * <p>Once a record has been taken, the callee's own calls can use it. So a thread needs a further one only for code that
 * runs between the two, such as an aspect, and recursion takes no memory.
 */
public final class DucatCall {
    /** The result has place 0, and each operand one more than its position. */
    static final int PLACES = 32;

    final int[] tags = new int[PLACES];
    final long[] numbers = new long[PLACES];
    final Object[] objects = new Object[PLACES];

    /** A bit for each place that has a value. */
    int filled;

    /** The key while the callee is awaited, its complement while a result waits, and otherwise 0. Keys are positive. */
    private int state;

    private final DucatThread thread;
    private final DucatCall outer;
    private DucatCall inner;

    DucatCall(DucatThread thread, DucatCall outer) {
        this.thread = thread;
        this.outer = outer;
    }

    @ForceInline @java.lang.invoke.ForceInline
    public static DucatCall open(int key) {
        DucatCall call = DucatThread.current().handover;
        if (call == null || call.state != 0) {
            call = further(call);
        }
        call.state = key;
        return call;
    }

    @DontInline @java.lang.invoke.DontInline
    private static DucatCall further(DucatCall busy) {
        DucatThread thread = DucatThread.current();
        if (busy == null) {
            return thread.handover = new DucatCall(thread, null);
        }
        if (busy.inner == null) {
            busy.inner = new DucatCall(thread, busy);
        }
        busy.inner.empty();
        return thread.handover = busy.inner;
    }

    @ForceInline @java.lang.invoke.ForceInline
    public static void pass(long value, int tag, DucatCall call, int place) {
        if (tag != 0) {
            note(value, tag, call, place);
        }
    }

    @ForceInline @java.lang.invoke.ForceInline
    public static void pass(Object value, int tag, DucatCall call, int place) {
        if (tag != 0) {
            note(value, tag, call, place);
        }
    }

    /** For the values of a lambda, which count with or without a tag. It returns the record. */
    public static DucatCall add(DucatCall call, long value, int tag, int place) {
        note(value, tag, call, place);
        return call;
    }

    public static DucatCall add(DucatCall call, Object value, int tag, int place) {
        note(value, tag, call, place);
        call.numbers[place] = 0;
        return call;
    }

    @ForceInline @java.lang.invoke.ForceInline
    private static void note(long value, int tag, DucatCall call, int place) {
        call.filled |= 1 << place;
        call.tags[place] = tag;
        call.numbers[place] = value;
    }

    @ForceInline @java.lang.invoke.ForceInline
    private static void note(Object value, int tag, DucatCall call, int place) {
        call.filled |= 1 << place;
        call.tags[place] = tag;
        call.objects[place] = value;
    }

    /** The record that awaits a method with this key, or null. */
    @ForceInline @java.lang.invoke.ForceInline
    public static DucatCall find(int key) {
        DucatCall call = DucatThread.current().handover;
        return call != null && call.state == key ? call : null;
    }

    /** Gives null if the record has another value for a parameter, since it is then meant for another call. */
    @ForceInline @java.lang.invoke.ForceInline
    public static DucatCall check(DucatCall call, long value, int place) {
        return has(call, place) && call.numbers[place] != value ? null : call;
    }

    @ForceInline @java.lang.invoke.ForceInline
    public static DucatCall check(DucatCall call, Object value, int place) {
        return has(call, place) && call.objects[place] != value ? null : call;
    }

    @ForceInline @java.lang.invoke.ForceInline
    public static int tag(DucatCall call, int place) {
        return has(call, place) ? call.tags[place] : 0;
    }

    @ForceInline @java.lang.invoke.ForceInline
    private static boolean has(DucatCall call, int place) {
        return call != null && (call.filled & 1 << place) != 0;
    }

    /** The callee has read its tags. */
    @ForceInline @java.lang.invoke.ForceInline
    public static void take(DucatCall call) {
        if (call != null) {
            call.empty();
        }
    }

    /** {@code call} is the record that the callee took, or null. */
    @ForceInline @java.lang.invoke.ForceInline
    public static void give(long value, int tag, DucatCall call, int key) {
        if (call != null && tag != 0) {
            call.state = ~key;
            note(value, tag, call, 0);
        }
    }

    @ForceInline @java.lang.invoke.ForceInline
    public static void give(Object value, int tag, DucatCall call, int key) {
        if (call != null && tag != 0) {
            call.state = ~key;
            note(value, tag, call, 0);
        }
    }

    /** Closes the record, and returns the tag of the result. */
    @ForceInline @java.lang.invoke.ForceInline
    public static int collect(long value, DucatCall call, int key) {
        int tag = call.state == ~key && call.numbers[0] == value ? call.tags[0] : 0;
        close(call);
        return tag;
    }

    @ForceInline @java.lang.invoke.ForceInline
    public static int collect(Object value, DucatCall call, int key) {
        int tag = call.state == ~key && call.objects[0] == value ? call.tags[0] : 0;
        close(call);
        return tag;
    }

    /** After an exception, {@code call} is the caller's latest, which may be closed already, or null. */
    @ForceInline @java.lang.invoke.ForceInline
    public static void close(DucatCall call) {
        if (call != null) {
            call.empty();
            if (call.outer != null) {
                call.thread.handover = call.outer;
            }
        }
    }

    /** It keeps none of the program's objects. */
    @ForceInline @java.lang.invoke.ForceInline
    private void empty() {
        state = 0;
        for (int left = filled; left != 0; left &= left - 1) {
            objects[Integer.numberOfTrailingZeros(left)] = null;
        }
        filled = 0;
    }

    /** The tag of a value at a choice: the one that it came with, or else that of the place where it came in. */
    @ForceInline @java.lang.invoke.ForceInline
    public static int or(int tag, int own) {
        return tag != 0 ? tag : own;
    }

    @ForceInline @java.lang.invoke.ForceInline
    public static long bits(float value) {
        return Float.floatToRawIntBits(value);
    }

    @ForceInline @java.lang.invoke.ForceInline
    public static long bits(double value) {
        return Double.doubleToRawLongBits(value);
    }

    /** The tag that a field has kept, unless a write that keeps none has changed its shadow since. */
    @ForceInline @java.lang.invoke.ForceInline
    public static int kept(int tag, int writerThen, int writerNow) {
        return writerThen == writerNow ? tag : 0;
    }
}
