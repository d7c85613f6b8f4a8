package java.lang;

/** Tells the agent which origins each site of flow scope meets. */
final class DucatFlows {
    private static final DucatMemo REPORTED = new DucatMemo();

    /** What was met when the stack was too deep or the heap too full to pass it on, as site and tag. 0 ends the list. */
    static final long[] POSTPONED = new long[1024];

    /** The agent counts it up after each test boundary, so that every site reports its origins anew. */
    static int round = 1;

    private DucatFlows() {}

    static void meet(int site, int tag) {
        long meeting = (long) site << 32 | tag & 0xFFFFFFFFL;
        int now = round;
        if (REPORTED.get(meeting, now) == 0) {
            publish(site, tag);
            REPORTED.put(meeting, now, 1);
            if (POSTPONED[0] != 0) {
                flush();
            }
        }
    }

    /** Publishes what was postponed. The agent also calls it as the JVM ends. */
    static void flush() {
        synchronized (POSTPONED) {
            for (int last = POSTPONED.length - 1; last >= 0; last--) {
                if (POSTPONED[last] != 0) {
                    publish((int) (POSTPONED[last] >>> 32), (int) POSTPONED[last]);
                    POSTPONED[last] = 0;
                }
            }
        }
    }

    /** Links the native method and initialises the other classes now, which a probe must not set off. */
    static void link() {
        publish(0, 0);
        DucatClosure.load(null, 1);
        DucatCall.close(DucatCall.open(1, false));
    }

    private static native void publish(int site, int tag);
}
