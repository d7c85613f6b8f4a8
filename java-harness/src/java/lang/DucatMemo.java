package java.lang;

/**
 * Remembers the agent's answer for two numbers, of which the second is not 0. It forgets all when it is full.
 *
 * <p>Readers take no lock. A word is written once and is never 0, so an entry that is only partly visible matches nothing.
 */
final class DucatMemo {
    /** Spreads a number over the high bits of its product. */
    static final long SCATTER = 0x9E3779B97F4A7C15L;

    private static final int WORDS = 2;
    private static final int MAX_LENGTH = Math.max(WORDS << 10, Math.min(WORDS << 19, DucatOffHeap.HEAP_SHARE));

    private long[] table = new long[WORDS << 10];
    private int count;

    /** 0 if there is none. */
    int get(long first, int second) {
        long[] entries = table;
        int mask = entries.length - WORDS;
        for (int at = hash(~first, second) & mask; entries[at] != 0; at = at + WORDS & mask) {
            long rest = entries[at + 1];
            if (entries[at] == ~first && rest >>> 32 == second) {
                return (int) rest;
            }
        }
        return 0;
    }

    synchronized void put(long first, int second, int answer) {
        if (2 * WORDS * count >= table.length) {
            long[] old = table;
            long[] fresh = new long[Math.min(2 * old.length, MAX_LENGTH)];
            int kept = 0;
            for (int at = 0; at < old.length && old.length < MAX_LENGTH; at += WORDS) {
                if (old[at] != 0) {
                    insert(fresh, old[at], old[at + 1]);
                    kept++;
                }
            }
            table = fresh;
            count = kept;
        }
        insert(table, ~first, (long) second << 32 | answer);
        count++;
    }

    private static void insert(long[] entries, long word, long rest) {
        int mask = entries.length - WORDS;
        int at = hash(word, (int) (rest >>> 32)) & mask;
        while (entries[at] != 0) {
            at = at + WORDS & mask;
        }
        entries[at + 1] = rest;
        entries[at] = word;
    }

    private static int hash(long word, int second) {
        return (int) ((word * SCATTER + second) * SCATTER >>> 38);
    }
}
