package java.lang;

import java.lang.ref.SoftReference;

/** The way from probes to the agent. It does no I/O and needs no permission. */
final class DucatRuntime {
    /**
     * Events, as site and bits, that came when the stack was too deep or the heap too full to pass them on. 0 ends the
     * list. One of flow scope has a tag for the bits, and is complemented.
     */
    static final long[] POSTPONED = new long[1024];

    /** The agent sets these before it defines a page. */
    static int hasFlowScope, hasClassScope, hasRelationScope, isPerTest, isExplorer, sitesInNextPage;

    /** For the agent, which fits the pages to it. */
    static final int HEAP_MEGABYTES = (int) Math.min(Runtime.getRuntime().maxMemory() >> 20, Integer.MAX_VALUE);

    /** A JVM clears it before it throws an {@code OutOfMemoryError}. The agent keeps it from being cleared for its age. */
    static final SoftReference<Object> UNTIL_HEAP_IS_FULL = new SoftReference<>(new Object());

    private DucatRuntime() {}

    /** Records an event, and returns the bits that the site need not report again. */
    static int record(int site, int bits) {
        int seen = publish(site, bits);
        if (POSTPONED[0] != 0) {
            flush();
        }
        return seen;
    }

    /** Publishes the postponed events. The agent also calls it as the JVM ends. */
    static void flush() {
        synchronized (POSTPONED) {
            for (int last = POSTPONED.length - 1; last >= 0; last--) {
                long event = POSTPONED[last];
                if (event > 0) {
                    publish((int) (event >>> 32), (int) event);
                } else if (event < 0) {
                    DucatFlows.publish((int) (~event >>> 32), (int) ~event);
                }
                POSTPONED[last] = 0;
            }
        }
    }

    /** Links the native method now, since linking runs Java code that a probe must not set off. */
    static void link() {
        publish(0, 0);
    }

    private static native int publish(int site, int bits);
}
