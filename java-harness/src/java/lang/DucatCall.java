package java.lang;

import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * In flow scope, hands the tags of a call's arguments to the callee, and the tag of its result back.
 *
 * <p>The caller opens a record under the <i>key</i> of the callee's name and descriptor, and closes it however the call
 * ends. The callee takes the record as it starts, and gives its result to that record alone. A mock or a proxy may stand
 * between the two, so a tag counts only if the same value arrives. An object travels with its tag, and a number leaves
 * its <i>seal</i>, a hash that shares one word with the tag.
 *
 * <p>Once a record has been taken, the callee's own calls can use it. So a thread needs a further one only for code that
 * runs between the two, such as an aspect, and recursion takes no memory.
 *
 * <p>The methods that probes call have no loops and few bytes, so that the JIT inlines them where they are hot. Forcing
 * that everywhere would make compiling much slower.
 */
public final class DucatCall {
    /** The result has place 0, and each operand one more than its position. */
    static final int PLACES = 32;

    /** The record of a thread that has none yet. It is never free, and awaits no callee. */
    static final DucatCall NONE = new DucatCall(null, null);

    private static final long LOW_HALF = 0xFFFFFFFFL;

    static {
        NONE.state = -1;
    }

    /**
     * It is positive while the callee is awaited: the key in the high half, and a bit for each place that has a tag or,
     * for the result, wants one. It is negative while a result waits: its seal, and its tag in the low half. Otherwise it is 0.
     */
    long state;

    /** By place: the tag in the low half, and the seal of a number. */
    final long[] words = new long[PLACES];
    /** By place. The record keeps none of the program's objects once it has been taken or closed. */
    final Object[] objects = new Object[PLACES];
    private Object result;

    /** By place, for {@link DucatClosure}, which compares whole numbers. */
    final long[] numbers = new long[PLACES];

    private final DucatThread thread;
    private final DucatCall outer;
    private DucatCall inner;

    private DucatCall(DucatThread thread, DucatCall outer) {
        this.thread = thread;
        this.outer = outer;
    }

    /** Keys are positive. */
    public static DucatCall open(int key, boolean wantsResult) {
        DucatCall call = DucatThread.current().handover;
        if (call.state != 0) {
            call = call.further();
        }
        call.state = (long) key << 32 | (wantsResult ? 1 : 0);
        return call;
    }

    /** For a call that wants no result, with the OR of its arguments' tags. Most have none, and then get no record. */
    public static DucatCall openFor(int tags, int key) {
        return tags == 0 ? null : open(key, false);
    }

    @DontInline @java.lang.invoke.DontInline
    private DucatCall further() {
        if (this == NONE) {
            DucatThread current = DucatThread.current();
            return current.handover = new DucatCall(current, null);
        }
        if (inner == null) {
            inner = new DucatCall(thread, this);
        }
        inner.empty();
        return thread.handover = inner;
    }

    public static void pass(long value, int tag, DucatCall call, int place) {
        if (tag != 0) {
            call.state |= 1L << place;
            call.words[place] = seal(value) | tag & LOW_HALF;
        }
    }

    public static void pass(Object value, int tag, DucatCall call, int place) {
        if (tag != 0) {
            call.state |= 1L << place;
            call.words[place] = tag;
            call.objects[place] = value;
        }
    }

    /** It is negative, and its low half is 0. The shift makes the sign of a {@code double} count. */
    @ForceInline @java.lang.invoke.ForceInline
    private static long seal(long value) {
        return (value ^ value >>> 32) * DucatMemo.SCATTER & ~LOW_HALF | Long.MIN_VALUE;
    }

    /** The record that awaits a method with this key, or null. */
    public static DucatCall find(int key) {
        DucatCall call = DucatThread.current().handover;
        return (int) (call.state >> 32) == key ? call : null;
    }

    /** Gives null if the record has another value for a parameter, since it is then meant for another call. */
    public static DucatCall check(DucatCall call, long value, int place) {
        return has(call, place) && (call.words[place] & ~LOW_HALF) != seal(value) ? null : call;
    }

    public static DucatCall check(DucatCall call, Object value, int place) {
        return has(call, place) && call.objects[place] != value ? null : call;
    }

    public static int tag(DucatCall call, int place) {
        return has(call, place) ? (int) call.words[place] : 0;
    }

    /** Does what {@code tag} does, and lets go of the object. */
    public static int tagOfObject(DucatCall call, int place) {
        if (!has(call, place)) {
            return 0;
        }
        call.objects[place] = null;
        return (int) call.words[place];
    }

    @ForceInline @java.lang.invoke.ForceInline
    private static boolean has(DucatCall call, int place) {
        return call != null && (call.state & 1L << place) != 0;
    }

    /**
     * The callee has read its tags. {@code unreadObjects} has a bit for the place of each other object. It returns the
     * record if that wants the result, or else null.
     */
    public static DucatCall take(DucatCall call, int unreadObjects) {
        if (call == null) {
            return null;
        }
        int places = (int) call.state;
        if ((places & unreadObjects) != 0) {
            call.empty();
        }
        call.state = 0;
        return (places & 1) != 0 ? call : null;
    }

    /** {@code call} is what {@link #take} has returned. */
    public static void give(long value, int tag, DucatCall call) {
        if (call != null) {
            call.state = seal(value) | tag & LOW_HALF;
        }
    }

    public static void give(Object value, int tag, DucatCall call) {
        if (call != null && tag != 0) {
            call.state = Long.MIN_VALUE | tag & LOW_HALF;
            call.result = value;
        }
    }

    /** Closes the record, and returns the tag of the result. */
    public static int collect(long value, DucatCall call) {
        long state = call.finish();
        return (state & ~LOW_HALF) == seal(value) ? (int) state : 0;
    }

    public static int collect(Object value, DucatCall call) {
        Object given = call.result;
        long state = call.finish();
        if (state >= 0) {
            return 0;
        }
        call.result = null;
        return given == value ? (int) state : 0;
    }

    /** Closes a record that wants no result, if there is one. */
    public static void close(DucatCall call) {
        if (call != null) {
            call.finish();
        }
    }

    /** Returns the state that it had. */
    @ForceInline @java.lang.invoke.ForceInline
    private long finish() {
        long last = state;
        if (last > 0 || outer != null) {
            abandon(this);
        }
        state = 0;
        return last;
    }

    /** Closes a record in any state. After an exception, it is the caller's latest, which may be closed already, or null. */
    @DontInline @java.lang.invoke.DontInline
    public static void abandon(DucatCall call) {
        if (call != null) {
            call.empty();
            if (call.outer != null) {
                call.thread.handover = call.outer;
            }
        }
    }

    @DontInline @java.lang.invoke.DontInline
    private void empty() {
        for (int left = state > 0 ? (int) state : 0; left != 0; left &= left - 1) {
            objects[Integer.numberOfTrailingZeros(left)] = null;
        }
        result = null;
        state = 0;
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
