package java.lang;

/** Tells the agent which classes each site of relation scope meets. What it knows of a class dies with the class. */
final class DucatReceivers extends ClassValue<DucatReceiver> {
    private static final DucatReceivers KNOWN = new DucatReceivers();

    /** What was met when the stack was too deep or the heap too full to pass it on. Null ends the list. */
    static final Class<?>[] POSTPONED_TYPES = new Class<?>[1024];
    static final int[] POSTPONED_SITES = new int[POSTPONED_TYPES.length];

    /** The agent counts it up after each test boundary, so that every site reports its classes anew. */
    static int round = 1;

    private DucatReceivers() {}

    @Override
    protected DucatReceiver computeValue(Class<?> type) {
        return new DucatReceiver(numberOf(type), isPermanent(type));
    }

    /** Returns whether the class may be held on to. */
    static boolean meet(Class<?> type, int site, int round) {
        DucatReceiver receiver = KNOWN.get(type);
        if (receiver.number != 0 && !receiver.hasMet(site, round)) {
            publish(site, receiver.number);
            receiver.noteMeeting(site, round);
            if (POSTPONED_TYPES[0] != null) {
                flush();
            }
        }
        return receiver.isPermanent;
    }

    /** Only the JDK's own loaders live as long as the JVM. A hidden class may die before its loader. */
    private static boolean isPermanent(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        String kind = loader == null ? null : loader.getClass().getName(), name = type.getName();
        boolean lasts = kind == null || kind.startsWith("jdk.internal.loader.ClassLoaders$") || kind.startsWith("sun.misc.Launcher$");
        return lasts && (name.indexOf('/') < 0 || name.contains("$$Lambda"));
    }

    /** Publishes what was postponed. The agent also calls it as the JVM ends. */
    static void flush() {
        synchronized (POSTPONED_TYPES) {
            for (int last = POSTPONED_TYPES.length - 1; last >= 0; last--) {
                if (POSTPONED_TYPES[last] != null) {
                    publish(POSTPONED_SITES[last], numberOf(POSTPONED_TYPES[last]));
                    POSTPONED_TYPES[last] = null;
                }
            }
        }
    }

    /** Links the native methods and initialises the JDK's classes now, which a probe must not set off. */
    static void link() {
        meet(DucatReceivers.class, 0, 0);
        publish(0, 0);
    }

    /** The number of the project's class which it is or, for a lambda, which made it. 0 for any other. */
    private static native int numberOf(Class<?> type);

    private static native void publish(int site, int number);
}
