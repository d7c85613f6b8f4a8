package java.lang;

import java.lang.ref.WeakReference;

/**
 * Keeps the shadows of suspended coroutines. An instance is the entry for one continuation, which it holds
 * weakly and never calls.
 *
 * <p>Giving an object an identity hash changes the hashes that its thread gives to later objects. So entries
 * are searched one by one, and hashed only while there are too many for that.
 */
public final class DucatCoroutines extends WeakReference<Object> {
    private static final int MAX_LISTED = 256;

    /** Also the lock for all state. */
    private static final DucatCoroutines[] LISTED = new DucatCoroutines[MAX_LISTED];
    private static int listedCount;

    private static DucatCoroutines[] buckets = new DucatCoroutines[0];
    private static int hashedCount;

    private int[] shadows = new int[0];
    /** In flow scope, the tag of the result that it is about to resume with. */
    private int resultTag;
    private int hash;
    private DucatCoroutines next;

    private DucatCoroutines(Object continuation) {
        super(continuation);
    }

    public static void keep(Object continuation, int index, int shadow) {
        synchronized (LISTED) {
            DucatCoroutines entry = find(continuation);
            if (entry == null) {
                entry = add(continuation);
            }
            if (index >= entry.shadows.length) {
                // The highest index comes first, so there is nothing to copy.
                entry.shadows = new int[index + 1];
            }
            entry.shadows[index] = shadow;
            entry.resultTag = 0;
        }
    }

    /** Returns 0, which proves nothing, for a continuation that was copied while it was suspended. */
    public static int recall(Object continuation, int index) {
        synchronized (LISTED) {
            DucatCoroutines entry = find(continuation);
            return entry != null && index < entry.shadows.length ? entry.shadows[index] : 0;
        }
    }

    /** A suspending function returns, to the continuation {@code caller} if it has suspended, and else to null. */
    public static void deliver(Object caller, int tag) {
        if (caller == null) {
            return;
        }
        synchronized (LISTED) {
            DucatCoroutines entry = find(caller);
            if (entry != null) {
                entry.resultTag = tag;
            }
        }
    }

    public static int delivered(Object continuation) {
        synchronized (LISTED) {
            DucatCoroutines entry = find(continuation);
            return entry == null ? 0 : entry.resultTag;
        }
    }

    public static void forget(Object continuation) {
        synchronized (LISTED) {
            int position = positionInList(continuation);
            if (position >= 0) {
                unlist(position);
            } else if (hashedCount > 0) {
                unhash(continuation);
            }
        }
    }

    private static DucatCoroutines find(Object continuation) {
        int position = positionInList(continuation);
        if (position >= 0) {
            return LISTED[position];
        }
        DucatCoroutines entry = hashedCount == 0 ? null : buckets[bucketOf(continuation)];
        while (entry != null && entry.get() != continuation) {
            entry = entry.next;
        }
        return entry;
    }

    /** Also drops the entries that it passes whose continuations have been collected. */
    private static int positionInList(Object continuation) {
        for (int position = listedCount - 1; position >= 0; position--) {
            Object candidate = LISTED[position].get();
            if (candidate == continuation) {
                return position;
            } else if (candidate == null) {
                unlist(position);
            }
        }
        return -1;
    }

    private static void unlist(int position) {
        LISTED[position] = LISTED[--listedCount];
        LISTED[listedCount] = null;
    }

    private static DucatCoroutines add(Object continuation) {
        DucatCoroutines entry = new DucatCoroutines(continuation);
        if (listedCount < MAX_LISTED) {
            LISTED[listedCount++] = entry;
            return entry;
        }
        if (hashedCount >= buckets.length) {
            rehash();
        }
        entry.hash = System.identityHashCode(continuation);
        link(entry, buckets);
        hashedCount++;
        return entry;
    }

    private static void unhash(Object continuation) {
        int bucket = bucketOf(continuation);
        for (DucatCoroutines entry = buckets[bucket], last = null; entry != null; last = entry, entry = entry.next) {
            if (entry.get() == continuation) {
                if (last == null) {
                    buckets[bucket] = entry.next;
                } else {
                    last.next = entry.next;
                }
                hashedCount--;
                return;
            }
        }
    }

    /** Drops the entries of collected continuations, and makes room for as many again as are left. */
    private static void rehash() {
        int alive = 0;
        for (DucatCoroutines first : buckets) {
            for (DucatCoroutines entry = first; entry != null; entry = entry.next) {
                alive += entry.get() == null ? 0 : 1;
            }
        }
        DucatCoroutines[] fresh = new DucatCoroutines[2 * alive + MAX_LISTED];
        for (DucatCoroutines entry : buckets) {
            while (entry != null) {
                DucatCoroutines following = entry.next;
                if (entry.get() == null) {
                    hashedCount--;
                } else {
                    link(entry, fresh);
                }
                entry = following;
            }
        }
        buckets = fresh;
    }

    private static void link(DucatCoroutines entry, DucatCoroutines[] table) {
        int bucket = (entry.hash & Integer.MAX_VALUE) % table.length;
        entry.next = table[bucket];
        table[bucket] = entry;
    }

    private static int bucketOf(Object continuation) {
        return (System.identityHashCode(continuation) & Integer.MAX_VALUE) % buckets.length;
    }
}
