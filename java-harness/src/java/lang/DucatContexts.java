package java.lang;

import java.lang.reflect.Field;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/**
 * The probes of context scope.
 *
 * <p>A <i>context</i> is the agent's number for a point of a method, with the calls that led there. Those of one
 * invocation follow each other, and the first is its <i>frame</i>. An object keeps the context of its creation, and
 * that of each field's last write.
 *
 * <p>The probes never fall silent, so each only compares one word of a cache. A word and its index together hold the
 * whole question: the index gives the low bits of a context, once the rest is known to match.
 */
public final class DucatContexts {
    private static final int CONTEXT_BITS = 27;
    private static final int CONTEXT = (1 << CONTEXT_BITS) - 1;
    private static final int INDEX_BITS = 17;
    private static final int HIGH_BITS = CONTEXT_BITS - INDEX_BITS;

    /** The frame of code that ran when there was no room to ask for one. */
    private static final int LOST = 1;

    /** The numbers of a field's shadow in class scope that stand for no measured write go up to this. */
    private static final int NO_WRITE = 3;

    private static final int OFFSET_BITS = 21;
    private static final long OFFSET = (1 << OFFSET_BITS) - 1;

    private static final int MAX_FIELDS = 1 << 19;

    /** For each field that a class names, the offsets of the shadows: class scope's, the write's and the creation's. */
    @Stable @java.lang.invoke.Stable
    private static final long[] PLACES = new long[Math.min(MAX_FIELDS, DucatOffHeap.HEAP_SHARE)];

    /** The places of the fields for which a small heap has no room. The JIT cannot take these for constants. */
    private static final long LATER_PLACES = DucatOffHeap.allocate(MAX_FIELDS - PLACES.length);

    /** Where a cache starts. Each word has a method, the high bits of a call of it, and the frame. */
    private static final int RECENT_FRAMES = 0;

    /** Where the other starts. Each word has a creation, a write, and the high bits of a read. */
    private static final int RECENT_READS = 1 << INDEX_BITS;

    private static final int CACHED_WORDS = 2 << INDEX_BITS;

    /** Null in a small heap. The JIT does better with an array, so the caches are outside the heap only then. */
    private static final long[] CACHES = CACHED_WORDS <= DucatOffHeap.HEAP_SHARE ? new long[CACHED_WORDS] : null;
    private static final long CACHES_ADDRESS = DucatOffHeap.allocate(CACHES == null ? CACHED_WORDS : 0);

    private static final DucatMemo FRAMES = new DucatMemo();
    private static final DucatMemo READS = new DucatMemo();

    private DucatContexts() {}

    /** Links the native methods now, since linking runs Java code that a probe must not set off. */
    static void link() {
        findShadows(null, 0, null);
        intern(0, 0);
        publish(0, 0, 0, 0);
        DucatThread.current();
    }

    /** False if it cannot tell yet. A field that has no shadows leaves the array empty. */
    private static native boolean findShadows(Class<?> owner, int field, Field[] shadows);

    private static native int intern(int call, int method);

    private static native void publish(int creation, int write, int read, int field);

    @ForceInline @java.lang.invoke.ForceInline
    public static int frame(int call, int method) {
        long word = cached(RECENT_FRAMES + indexOf(method, call));
        return word >>> CONTEXT_BITS == keyOf(method, call) ? (int) word & CONTEXT : findFrame(call, method);
    }

    @DontInline @java.lang.invoke.DontInline
    private static int findFrame(int call, int method) {
        try {
            int frame = FRAMES.get(call, method);
            if (frame == 0) {
                frame = intern(call, method);
                FRAMES.put(call, method, frame);
            }
            cache(RECENT_FRAMES + indexOf(method, call), keyOf(method, call) << CONTEXT_BITS | frame);
            return frame;
        } catch (StackOverflowError | OutOfMemoryError noRoom) {
            return LOST;
        }
    }

    @ForceInline @java.lang.invoke.ForceInline
    public static void write(Object owner, int context, int field) {
        long place = placeOf(owner, field);
        if (place > 0) {
            DucatFields.UNSAFE.putInt(owner, place >>> OFFSET_BITS & OFFSET, context);
        }
    }

    @ForceInline @java.lang.invoke.ForceInline
    public static void read(Object owner, int context, int field) {
        long place = placeOf(owner, field);
        if (place > 0) {
            long creation = DucatFields.UNSAFE.getInt(owner, place & OFFSET);
            long history = creation << CONTEXT_BITS | DucatFields.UNSAFE.getInt(owner, place >>> OFFSET_BITS & OFFSET);
            if (cached(RECENT_READS + indexOf(history, context)) != keyOf(history, context)) {
                report(owner, history, context, field);
            }
        }
    }

    /** {@code history} has the contexts of the object's creation and of the field's last write. */
    @DontInline @java.lang.invoke.DontInline
    private static void report(Object owner, long history, int read, int field) {
        try {
            int write = (int) history & CONTEXT;
            if (write != 0) {
                // An erased write must stay out of the cache, since it still counts in other objects.
                if ((DucatFields.UNSAFE.getByte(owner, knownPlace(field) >>> 2 * OFFSET_BITS) & 0xFF) <= NO_WRITE) {
                    return;
                }
                if (READS.get(history, read) == 0) {
                    publish((int) (history >>> CONTEXT_BITS), write, read, field);
                    READS.put(history, read, 1);
                }
            }
            cache(RECENT_READS + indexOf(history, read), keyOf(history, read));
        } catch (StackOverflowError | OutOfMemoryError noRoom) {
            // The next such read asks again.
            return;
        }
    }

    @ForceInline @java.lang.invoke.ForceInline
    private static long cached(int index) {
        return CACHES != null ? CACHES[index] : DucatOffHeap.get(CACHES_ADDRESS, index);
    }

    private static void cache(int index, long word) {
        if (CACHES != null) {
            CACHES[index] = word;
        } else {
            DucatOffHeap.set(CACHES_ADDRESS, index, word);
        }
    }

    @ForceInline @java.lang.invoke.ForceInline
    private static int indexOf(long rest, int context) {
        return (int) (rest * DucatMemo.SCATTER >>> Long.SIZE - INDEX_BITS) + context & (1 << INDEX_BITS) - 1;
    }

    @ForceInline @java.lang.invoke.ForceInline
    private static long keyOf(long rest, int context) {
        return rest << HIGH_BITS | context >>> INDEX_BITS;
    }

    /** Not positive if there is nothing to do. For null, the access is about to throw. */
    @ForceInline @java.lang.invoke.ForceInline
    private static long placeOf(Object owner, int field) {
        long place = knownPlace(field);
        return owner == null ? 0 : place != 0 ? place : findPlace(owner.getClass(), field);
    }

    @ForceInline @java.lang.invoke.ForceInline
    private static long knownPlace(int field) {
        return field < PLACES.length ? PLACES[field] : DucatOffHeap.get(LATER_PLACES, field - PLACES.length);
    }

    @DontInline @java.lang.invoke.DontInline
    private static long findPlace(Class<?> owner, int field) {
        try {
            Field[] shadows = new Field[3];
            if (!findShadows(owner, field, shadows)) {
                return 0;
            }
            long place = 0;
            for (Field shadow : shadows) {
                long offset = shadow == null ? DucatFields.NOWHERE : DucatFields.offsetOf(shadow);
                place = place < 0 || offset <= 0 || offset > OFFSET ? DucatFields.NOWHERE : place << OFFSET_BITS | offset;
            }
            if (field < PLACES.length) {
                PLACES[field] = place;
            } else {
                DucatOffHeap.set(LATER_PLACES, field - PLACES.length, place);
            }
            return place;
        } catch (StackOverflowError | OutOfMemoryError noRoom) {
            return 0;
        }
    }
}
