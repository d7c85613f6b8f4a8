package canteen;

import junit.framework.Test;
import junit.framework.TestSuite;
import library.Check;

public class TeaSuiteTest {
    public static Test suite() {
        TestSuite suite = new TestSuite("checks");
        suite.addTest(new Check(() -> Prices.tea(1)));
        return suite;
    }
}
