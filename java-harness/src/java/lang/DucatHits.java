package java.lang;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/**
 * In the explorer, gathers what each call covers. Every site reports anew for each call, so only what is new to the
 * whole JVM goes on to the agent.
 */
public final class DucatHits {
    /** The {@code SEEN} of each page. */
    private static int[][] pages = new int[0][];
    /** By site, the bits that the agent knows. */
    private static int[] told = new int[0];
    private static int[] touched = new int[1024];
    private static int count;

    /** Marks a site of flow scope, which comes with the tag of an origin instead of bits. */
    private static final int FLOW = Integer.MIN_VALUE;
    /** Each is a site and a tag. */
    private static final Set<Long> FLOWS = new HashSet<>();
    /** Those that the agent knows. */
    private static final Set<Long> TOLD_FLOWS = new HashSet<>();

    private DucatHits() {}

    static synchronized void add(int[] seen, int site, int bits) {
        if (site >= told.length) {
            pages = Arrays.copyOf(pages, (site >>> 16) + 1);
            told = Arrays.copyOf(told, pages.length << 16);
        }
        if ((bits & ~told[site]) != 0) {
            DucatRuntime.record(site, bits);
            told[site] |= bits;
            pages[site >>> 16] = seen;
        }
        if (seen[(char) site] == 0) {
            touched = count < touched.length ? touched : Arrays.copyOf(touched, 2 * count);
            touched[count++] = site;
        }
        seen[(char) site] |= bits;
    }

    static synchronized void addFlow(int site, int tag) {
        Long meeting = (long) site << 32 | tag & 0xFFFFFFFFL;
        if (!TOLD_FLOWS.contains(meeting)) {
            DucatFlows.meet(site, tag);
            TOLD_FLOWS.add(meeting);
        }
        FLOWS.add(meeting);
    }

    /** Each site that has reported since the last call of this, and then its bits. */
    public static synchronized int[] take() {
        int[] hits = new int[2 * (count + FLOWS.size())];
        for (int at = 0; at < count; at++) {
            int[] seen = pages[touched[at] >>> 16];
            hits[2 * at] = touched[at];
            hits[2 * at + 1] = seen[(char) touched[at]];
            seen[(char) touched[at]] = 0;
        }
        int next = 2 * count;
        for (long meeting : FLOWS) {
            hits[next++] = FLOW | (int) (meeting >>> 32);
            hits[next++] = (int) meeting;
        }
        FLOWS.clear();
        count = 0;
        return hits;
    }
}
