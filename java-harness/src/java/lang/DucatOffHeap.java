package java.lang;

import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.ForceInline;

/** Arrays of longs outside the heap, which is the program's. Each is known by its address, and nothing checks an index. */
final class DucatOffHeap {
    static final Unsafe UNSAFE = Unsafe.getUnsafe();

    /** The most words that one array may take from the heap: a power of two, and no more than 1/64 of that. */
    static final int HEAP_SHARE = Integer.highestOneBit((int) Math.min(Runtime.getRuntime().maxMemory() / 64 / Long.BYTES, 1 << 30));

    private DucatOffHeap() {}

    /** All its words are 0. It lives as long as the JVM. */
    static long allocate(int length) {
        long address = UNSAFE.allocateMemory((long) length * Long.BYTES);
        UNSAFE.setMemory(address, (long) length * Long.BYTES, (byte) 0);
        return address;
    }

    @ForceInline @java.lang.invoke.ForceInline
    static long get(long address, int index) {
        return UNSAFE.getLong(address + (long) index * Long.BYTES);
    }

    @ForceInline @java.lang.invoke.ForceInline
    static void set(long address, int index, long word) {
        UNSAFE.putLong(address + (long) index * Long.BYTES, word);
    }
}
