package java.lang;

/** The sites that have met one class. It has no reference to that class. */
final class DucatReceiver {
    /** The agent's number for the class, or 0 if it is not the project's. One more stands for its mocks. */
    final int number;
    final boolean isPermanent;

    /** The sites that have met a mock with exactly this class. */
    volatile DucatReceiver mocks;

    /**
     * A hash table with linear probing, at most half full. Each entry is a round and one more than a site. It is
     * read without a lock, since an entry that a thread does not see yet only costs another native call.
     */
    private long[] meetings = new long[8];
    private int count;

    DucatReceiver(int number, boolean isPermanent) {
        this.number = number;
        this.isPermanent = isPermanent;
    }

    boolean hasMet(int site, int round) {
        long[] table = meetings;
        return table != null && table[placeOf(site + 1, table)] == ((long) round << 32 | site + 1);
    }

    synchronized void noteMeeting(int site, int round) {
        if (2 * count >= meetings.length) {
            long[] larger = new long[2 * meetings.length];
            for (long entry : meetings) {
                if (entry != 0) {
                    larger[placeOf((int) entry, larger)] = entry;
                }
            }
            meetings = larger;
        }
        int place = placeOf(site + 1, meetings);
        count += meetings[place] == 0 ? 1 : 0;
        meetings[place] = (long) round << 32 | site + 1;
    }

    /** Where a key is, or else where it would go. */
    private static int placeOf(int key, long[] table) {
        int mask = table.length - 1, place = key * 0x9E3779B9 >>> 12 & mask;
        while ((int) table[place] != key && (int) table[place] != 0) {
            place = place + 1 & mask;
        }
        return place;
    }
}
