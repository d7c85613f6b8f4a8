package java.lang;

import jdk.internal.vm.annotation.ForceInline;

/**
 * Remembers the agent's answer for three numbers, of which none is 0. It forgets all when it is full.
 *
 * <p>Readers take no lock. A word is written once, so an entry that is only partly visible matches nothing.
 */
final class DucatKnown {
    private static final int WORDS = 4;
    private static final int MAX_LENGTH = WORDS << 18;

    private long[] table = new long[WORDS << 10];
    private int count;

    /** 0 if there is none. */
    @ForceInline @java.lang.invoke.ForceInline
    long get(long first, long second, long third) {
        long[] entries = table;
        int mask = entries.length - WORDS;
        for (int at = hash(first, second, third) & mask; entries[at] != 0; at = at + WORDS & mask) {
            if (entries[at] == first && entries[at + 1] == second && entries[at + 2] == third) {
                return entries[at + 3];
            }
        }
        return 0;
    }

    synchronized void put(long first, long second, long third, long answer) {
        if (2 * WORDS * count >= table.length) {
            long[] old = table;
            long[] fresh = new long[Math.min(2 * old.length, MAX_LENGTH)];
            int kept = 0;
            for (int at = 0; at < old.length && old.length < MAX_LENGTH; at += WORDS) {
                if (old[at] != 0) {
                    insert(fresh, old[at], old[at + 1], old[at + 2], old[at + 3]);
                    kept++;
                }
            }
            table = fresh;
            count = kept;
        }
        insert(table, first, second, third, answer);
        count++;
    }

    private static void insert(long[] entries, long first, long second, long third, long answer) {
        int mask = entries.length - WORDS;
        int at = hash(first, second, third) & mask;
        while (entries[at] != 0) {
            at = at + WORDS & mask;
        }
        entries[at + 3] = answer;
        entries[at + 2] = third;
        entries[at + 1] = second;
        entries[at] = first;
    }

    @ForceInline @java.lang.invoke.ForceInline
    private static int hash(long first, long second, long third) {
        long mixed = first * 0x9E3779B97F4A7C15L + second * 0xC2B2AE3D27D4EB4FL + third * 0xD6E8FEB86659FD93L;
        return (int) (mixed >>> 38);
    }
}
