package library;

import junit.framework.TestCase;

/** A test case that a library offers to its users' suites. */
public class Check extends TestCase {
    private final Runnable subject;

    public Check(Runnable subject) {
        super("testRuns");
        this.subject = subject;
    }

    public void testRuns() {
        subject.run();
    }
}
