package canteen;

import junit.framework.Test;
import junit.framework.TestSuite;
import library.Check;

public class SoupSuiteTest {
    public static Test suite() {
        TestSuite suite = new TestSuite("checks");
        suite.addTest(new Check(() -> Prices.soup(true)));
        return suite;
    }
}
