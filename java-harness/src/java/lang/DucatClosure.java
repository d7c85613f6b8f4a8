package java.lang;

import java.lang.ref.WeakReference;

/**
 * In flow scope, keeps the tags of what closures capture. An instance is the entry for one closure or one box.
 *
 * <p>A lambda's body cannot see its own object, and no class may get a field. So an entry is found by the values that the
 * lambda has captured, all of which its body gets. It holds them weakly, and gives none an identity hash.
 */
public final class DucatClosure {
    /** The tag of a value whose entry is gone or in doubt. It is no origin's, so it covers nothing. */
    private static final int LOST = -1;

    /** A list is cut to this length when it has grown to twice that. */
    private static final int KEPT = 128;

    /** Lists of entries, the newest first, by their keys. They are read without the lock. */
    private static final DucatClosure[] LISTS = new DucatClosure[1024];
    private static final int[] LENGTHS = new int[LISTS.length];

    private final int key;
    /** One element for each captured value. It is a number, or an object that is not null. */
    private final long[] numbers;
    private final WeakReference<?>[] objects;
    private final int[] tags;
    /** Whether the latest lambda with these values has run. */
    private boolean hasRun;
    private volatile DucatClosure next;

    private DucatClosure(int key, long[] numbers, WeakReference<?>[] objects) {
        this.key = key;
        this.numbers = numbers;
        this.objects = objects;
        tags = new int[numbers.length];
    }

    /** Adds a value of a lambda to a record, with or without a tag. It returns the record. */
    public static DucatCall add(DucatCall call, long value, int tag, int place) {
        call.state |= 1L << place;
        call.words[place] = tag;
        call.numbers[place] = value;
        return call;
    }

    public static DucatCall add(DucatCall call, Object value, int tag, int place) {
        call.objects[place] = value;
        return add(call, 0, tag, place);
    }

    /** A lambda is about to capture the values of a record, which this closes. */
    public static void capture(DucatCall call, int key) {
        DucatClosure entry = find(call, key);
        boolean isNew = entry == null;
        if (isNew) {
            int count = countOf(call);
            entry = new DucatClosure(key, new long[count], new WeakReference<?>[count]);
            for (int index = 0; index < count; index++) {
                Object object = call.objects[index + 1];
                entry.objects[index] = object == null ? null : new WeakReference<>(object);
                entry.numbers[index] = call.numbers[index + 1];
            }
        }
        for (int index = 0; index < entry.tags.length; index++) {
            int tag = (int) call.words[index + 1];
            // Two lambdas with the same values that have both yet to run cannot be told apart.
            entry.tags[index] = isNew || entry.hasRun || entry.tags[index] == tag ? tag : LOST;
        }
        entry.hasRun = false;
        if (isNew) {
            insert(entry);
        }
        DucatCall.close(call);
    }

    /** A lambda's body has started with the values of a record, and gets their tags there. */
    public static void recall(DucatCall call, int key) {
        DucatClosure entry = find(call, key);
        for (int index = countOf(call) - 1; index >= 0; index--) {
            call.words[index + 1] = entry == null ? LOST : entry.tags[index];
        }
        if (entry != null && !entry.hasRun) {
            entry.hasRun = true;
        }
    }

    /** A box, or a closure that has a field for a captured variable, gets a value with this tag. */
    public static void store(Object holder, int tag, int key) {
        DucatClosure entry = find(holder, key);
        if (entry != null) {
            entry.tags[0] = tag;
        } else if (holder != null) {
            entry = new DucatClosure(key, new long[1], new WeakReference<?>[] {new WeakReference<>(holder)});
            entry.tags[0] = tag;
            insert(entry);
        }
    }

    public static int load(Object holder, int key) {
        DucatClosure entry = find(holder, key);
        return entry == null ? LOST : entry.tags[0];
    }

    private static int countOf(DucatCall call) {
        return Integer.bitCount((int) call.state);
    }

    private static DucatClosure find(Object holder, int key) {
        DucatClosure entry = holder == null ? null : LISTS[key & LISTS.length - 1];
        while (entry != null && !(entry.key == key && entry.has(0, holder))) {
            entry = entry.next;
        }
        return entry;
    }

    private static DucatClosure find(DucatCall call, int key) {
        DucatClosure entry = LISTS[key & LISTS.length - 1];
        while (entry != null && !(entry.key == key && entry.hasValuesOf(call))) {
            entry = entry.next;
        }
        return entry;
    }

    private boolean hasValuesOf(DucatCall call) {
        for (int index = 0; index < numbers.length; index++) {
            if (numbers[index] != call.numbers[index + 1] || !has(index, call.objects[index + 1])) {
                return false;
            }
        }
        return numbers.length == countOf(call);
    }

    private boolean has(int index, Object object) {
        return object == null ? objects[index] == null : objects[index] != null && objects[index].get() == object;
    }

    private static void insert(DucatClosure entry) {
        int list = entry.key & LISTS.length - 1;
        synchronized (LISTS) {
            entry.next = LISTS[list];
            LISTS[list] = entry;
            if (++LENGTHS[list] == 2 * KEPT) {
                DucatClosure last = entry;
                for (int count = 1; count < KEPT; count++) {
                    last = last.next;
                }
                last.next = null;
                LENGTHS[list] = KEPT;
            }
        }
    }
}
