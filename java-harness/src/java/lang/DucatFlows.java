package java.lang;

/** Tells the agent which origins each site of flow scope meets. */
final class DucatFlows {
    private static final DucatMemo REPORTED = new DucatMemo();

    /** The agent counts it up after each test boundary, so that every site reports its origins anew. */
    static int round = 1;

    private DucatFlows() {}

    static void meet(int site, int tag) {
        long meeting = (long) site << 32 | tag & 0xFFFFFFFFL;
        int now = round;
        if (REPORTED.get(meeting, now) == 0) {
            publish(site, tag);
            REPORTED.put(meeting, now, 1);
            if (DucatRuntime.POSTPONED[0] != 0) {
                DucatRuntime.flush();
            }
        }
    }

    /** Links the native method and initialises the other classes now, which a probe must not set off. */
    static void link() {
        publish(0, 0);
        DucatClosure.load(null, 1);
        DucatCall.close(DucatCall.open(1, false));
    }

    static native void publish(int site, int tag);
}
