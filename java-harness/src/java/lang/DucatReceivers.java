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
        Class<?> represented = representedBy(type);
        DucatReceiver receiver = new DucatReceiver(numberOf(represented), isPermanent(type));
        int mocked = isProxy(represented) && type.getInterfaces().length > 0 ? numberOf(type.getInterfaces()[0]) : 0;
        if (mocked != 0) {
            receiver.mocks = new DucatReceiver(mocked + 1, false);
        }
        return receiver;
    }

    /** A proxy that Spring has made for interfaces, such as a repository, stands for the first of them. */
    private static Class<?> representedBy(Class<?> type) {
        if (isProxy(type)) {
            Class<?>[] interfaces = type.getInterfaces();
            for (Class<?> implemented : interfaces) {
                if (implemented.getName().equals("org.springframework.aop.SpringProxy")) {
                    return interfaces[0];
                }
            }
        }
        return type;
    }

    private static boolean isProxy(Class<?> type) {
        Class<?> superclass = type.getSuperclass();
        return superclass != null && superclass.getName().equals("java.lang.reflect.Proxy");
    }

    /** Returns whether the site may hold on to the class, and pass over its further objects. */
    static boolean meet(Object object, Class<?> type, int site, int round) {
        DucatReceiver receiver = KNOWN.get(type);
        if (receiver.number == 0 && receiver.mocks != null) {
            // All the proxies of an interface share a class, whether or not they are mocks.
            if (!receiver.mocks.hasMet(site, round) && DucatMocks.isMockingProxy(object)) {
                report(receiver.mocks, site, round);
            }
            return false;
        }
        if (receiver.number == 0 || receiver.hasMet(site, round)) {
            return receiver.isPermanent;
        }
        if (receiver.number % 2 == 1 && DucatMocks.isMock(object, type)) {
            if (receiver.mocks == null) {
                receiver.mocks = new DucatReceiver(receiver.number + 1, false);
            }
            if (!receiver.mocks.hasMet(site, round)) {
                report(receiver.mocks, site, round);
            }
            return false;
        }
        report(receiver, site, round);
        return receiver.isPermanent;
    }

    private static void report(DucatReceiver receiver, int site, int round) {
        publish(site, receiver.number);
        receiver.noteMeeting(site, round);
        if (POSTPONED_TYPES[0] != null) {
            flush();
        }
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
                    publish(POSTPONED_SITES[last], numberOf(representedBy(POSTPONED_TYPES[last])));
                    POSTPONED_TYPES[last] = null;
                }
            }
        }
    }

    /** Links the native methods and initialises the JDK's classes now, which a probe must not set off. */
    static void link() {
        meet(KNOWN, DucatReceivers.class, 0, 0);
        DucatMocks.link();
        publish(0, 0);
    }

    /** The number of the project's class which it is or stands for, which is odd. A mock's is the next, and any other's 0. */
    private static native int numberOf(Class<?> type);

    private static native void publish(int site, int number);
}
