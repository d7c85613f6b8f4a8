package java.lang;

import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/**
 * What probes call. The agent defines a copy, with a number for the underscores, for each 65,535 sites,
 * or for fewer in a small heap.
 *
 * <p>It is in {@code java.lang} so that every class loader and module sees it, and so that HotSpot obeys
 * its annotations. Java 8 has them in another package, hence each appears twice.
 */
public final class DucatProbes___ {
    /**
     * The bits that each site has reported, or all ones once it has nothing more to report. The JIT takes an
     * element that is not 0 for a constant, and so deletes the probe of a finished site.
     */
    @Stable @java.lang.invoke.Stable
    private static final int[] SEEN = new int[DucatRuntime.sitesInNextPage];

    /** The array {@link #SEEN} again, for reads that must not be folded. */
    private static final int[] LIVE = SEEN;

    /**
     * In flow scope, a cache of the tags that uses have reported, each at the sum of the tag and the site. It has a power
     * of two of elements, at least one for each site, so a tag at an index can only be that of one site.
     */
    private static final int[] MET = new int[DucatRuntime.hasFlowScope != 0 ? Integer.highestOneBit(2 * DucatRuntime.sitesInNextPage - 1) : 0];

    /** In class scope, the {@linkplain DucatFields place} of each site that has been linked. */
    @Stable @java.lang.invoke.Stable
    private static final int[] PLACES = DucatRuntime.hasClassScope != 0 ? new int[DucatRuntime.sitesInNextPage] : null;

    /** In relation scope, the first class that each site has met among those that are never unloaded. */
    @Stable @java.lang.invoke.Stable
    private static final Class<?>[] USUAL = DucatRuntime.hasRelationScope != 0 ? new Class<?>[DucatRuntime.sitesInNextPage] : null;

    /** If tests are told apart too, the {@linkplain DucatReceivers#round round} in which each last met that class. */
    private static final int[] ROUNDS = USUAL != null && DucatRuntime.isPerTest != 0 ? new int[DucatRuntime.sitesInNextPage] : null;

    /** The number that this copy's site 0 has in the whole JVM. The agent sets it. */
    private static int firstSite;

    /** The agent knows this number. */
    private static final int SUBROUTINE = 0x7A7A;

    private DucatProbes___() {}

    @ForceInline @java.lang.invoke.ForceInline
    public static void hit(int site) {
        if (SEEN[(char) site] == 0) {
            report(1, site);
        }
    }

    @ForceInline @java.lang.invoke.ForceInline
    public static void hit(int bits, int site) {
        if ((bits & ~SEEN[(char) site]) != 0) {
            report(bits, site);
        }
    }

    /**
     * Does what {@code hit} does, but stays a call until C2 compiles its caller. C1 does not inline a method that needs more than
     * 5 slots, unless it is the only compiler and allows 10. C2 always inlines one of up to 6 bytes.
     */
    public static void tap(int site) {
        long slots, that, stopC1;
        hit(site);
    }

    public static void tap(int bits, int site) {
        long slots, that, stopC1;
        hit(bits, site);
    }

    /**
     * Does what {@code tap} does, but C2 inlines it even into a caller of over 8,000 bytes. C1 inlines no method with a
     * subroutine, which the agent makes of the first statement.
     */
    @ForceInline @java.lang.invoke.ForceInline
    public static void poke(int site) {
        int subroutine = SUBROUTINE;
        hit(site);
    }

    @ForceInline @java.lang.invoke.ForceInline
    public static void poke(int bits, int site) {
        int subroutine = SUBROUTINE;
        hit(bits, site);
    }

    /** For a variable with more than 32 definitions, which has a site for each 32. */
    @ForceInline @java.lang.invoke.ForceInline
    public static void hitNth(int number, int firstSite) {
        hit(1 << number, firstSite + (number >>> 5));
    }

    /** A read has met the writer whose number a shadow had. */
    @ForceInline @java.lang.invoke.ForceInline
    public static void hitWriter(int shadow, int firstSite) {
        hit(1 << shadow, firstSite + (shadow >>> 5 & 7));
    }

    /** The shadow of the field that a site reads. For null, the access of the program is about to throw. */
    @ForceInline @java.lang.invoke.ForceInline
    public static int getShadow(Object owner, int site) {
        int place = PLACES[(char) site];
        return owner == null ? 0 : DucatFields.read(owner, place != 0 ? place : link(owner.getClass(), site));
    }

    @ForceInline @java.lang.invoke.ForceInline
    public static void setShadow(Object owner, int site) {
        int place = PLACES[(char) site];
        if (owner != null) {
            DucatFields.write(owner, place != 0 ? place : link(owner.getClass(), site));
        }
    }

    @ForceInline @java.lang.invoke.ForceInline
    public static int getShadow(Class<?> owner, int site) {
        int place = PLACES[(char) site];
        place = place != 0 ? place : link(owner, site);
        return DucatFields.read(DucatFields.declaring(owner, place), place);
    }

    @ForceInline @java.lang.invoke.ForceInline
    public static void setShadow(Class<?> owner, int site) {
        int place = PLACES[(char) site];
        place = place != 0 ? place : link(owner, site);
        DucatFields.write(DucatFields.declaring(owner, place), place);
    }

    @ForceInline @java.lang.invoke.ForceInline
    public static void pass(int numbers, int callee) {
        DucatHandovers.pass(firstSite + (char) callee, numbers);
    }

    @ForceInline @java.lang.invoke.ForceInline
    public static int take(int callee) {
        return DucatHandovers.take(firstSite + (char) callee);
    }

    /**
     * A use has a value with this tag, or with 0 if that has passed no choice. It has two sites, whose elements of
     * {@link #SEEN} take the first tags that it reports, so that the JIT compares with constants.
     */
    @ForceInline @java.lang.invoke.ForceInline
    public static void hitFlow(int tag, int site) {
        int index = (char) site;
        if (tag != 0 && tag != SEEN[index] && tag != SEEN[index + 1] && tag != MET[tag + index & MET.length - 1]) {
            reportFlow(tag, index);
        }
    }

    /** Does what {@code hitFlow} does, but only C2 inlines it. */
    public static void tapFlow(int tag, int site) {
        long slots, that, stopC1;
        hitFlow(tag, site);
    }

    @ForceInline @java.lang.invoke.ForceInline
    public static void pokeFlow(int tag, int site) {
        int subroutine = SUBROUTINE;
        hitFlow(tag, site);
    }

    @DontInline @java.lang.invoke.DontInline
    private static void reportFlow(int tag, int index) {
        try {
            if (DucatRuntime.isExplorer != 0) {
                DucatHits.addFlow(firstSite + index, tag);
                return;
            }
            DucatFlows.meet(firstSite + index, tag);
        } catch (StackOverflowError | OutOfMemoryError noRoom) {
            // No call is possible here.
            long meeting = ~((long) (firstSite + index) << 32 | tag & 0xFFFFFFFFL);
            long[] postponed = DucatRuntime.POSTPONED;
            synchronized (postponed) {
                int free = 0;
                while (free < postponed.length && postponed[free] != 0 && postponed[free] != meeting) {
                    free++;
                }
                if (free < postponed.length) {
                    postponed[free] = meeting;
                }
            }
            return;
        }
        if (DucatRuntime.isPerTest != 0) {
            return;
        }
        // In a race, either tag has been reported.
        if (LIVE[index] == 0) {
            LIVE[index] = tag;
        } else if (LIVE[index + 1] == 0) {
            LIVE[index + 1] = tag;
        } else {
            MET[tag + index & MET.length - 1] = tag;
        }
    }

    /** A call or a field access is about to use this object. For null, it is about to throw. */
    @ForceInline @java.lang.invoke.ForceInline
    public static void hitReceiver(Object receiver, int site) {
        if (receiver != null) {
            Class<?> type = receiver.getClass();
            if (type != USUAL[(char) site] || ROUNDS != null && ROUNDS[(char) site] != DucatReceivers.round) {
                reportReceiver(receiver, type, (char) site);
            }
        }
    }

    /** Does what {@code hitReceiver} does, but only C2 inlines it. */
    public static void tapReceiver(Object receiver, int site) {
        long slots, that, stopC1;
        hitReceiver(receiver, site);
    }

    @DontInline @java.lang.invoke.DontInline
    private static void reportReceiver(Object receiver, Class<?> type, int index) {
        int round = DucatReceivers.round;
        try {
            if (!DucatReceivers.meet(receiver, type, firstSite + index, round)) {
                return;
            }
            if (USUAL[index] == null) {
                synchronized (USUAL) {
                    if (USUAL[index] == null) {
                        USUAL[index] = type;
                    }
                }
            }
            if (ROUNDS != null && USUAL[index] == type) {
                ROUNDS[index] = round;
            }
        } catch (StackOverflowError | OutOfMemoryError noRoom) {
            // No call is possible here.
            Class<?>[] types = DucatReceivers.POSTPONED_TYPES;
            int[] sites = DucatReceivers.POSTPONED_SITES;
            synchronized (types) {
                int free = 0;
                while (free < types.length && types[free] != null && (types[free] != type || sites[free] != firstSite + index)) {
                    free++;
                }
                if (free < types.length) {
                    types[free] = type;
                    sites[free] = firstSite + index;
                }
            }
        }
    }

    @DontInline @java.lang.invoke.DontInline
    private static int link(Class<?> owner, int site) {
        try {
            return PLACES[(char) site] = DucatFields.placeOf(owner, firstSite + (char) site);
        } catch (StackOverflowError | OutOfMemoryError noRoom) {
            return 0;
        }
    }

    @DontInline @java.lang.invoke.DontInline
    private static void report(int bits, int site) {
        int index = (char) site;
        // Compiled code may have folded an older value. A race here only costs another native call.
        if ((bits & ~LIVE[index]) == 0) {
            return;
        }
        try {
            if (DucatRuntime.isExplorer != 0) {
                DucatHits.add(LIVE, firstSite + index, bits);
                return;
            }
            int seen = DucatRuntime.record(firstSite + index, bits);
            // In a run that tells tests apart, only the agent writes the array.
            if (seen != 0) {
                LIVE[index] |= seen;
            }
        } catch (StackOverflowError noRoom) {
            // A native call needs more stack than the program's own. No call is possible here either.
            long event = (long) (firstSite + index) << 32 | bits & 0xFFFFFFFFL;
            long[] postponed = DucatRuntime.POSTPONED;
            synchronized (postponed) {
                int free = 0;
                while (free < postponed.length && postponed[free] != 0 && postponed[free] != event) {
                    free++;
                }
                if (free < postponed.length) {
                    postponed[free] = event;
                }
            }
        }
    }
}
