package java.lang;

/** What the dispatchers of test frameworks call in a run with {@code --per-test}. */
public final class DucatTests {
    private DucatTests() {}

    /** The arguments are objects, so that this class never links to a framework. */
    public static native void signal(int hook, Object dispatcher, Object test, Object result);
}
