package fees;

import static org.junit.Assert.assertEquals;
import static org.junit.Assume.assumeTrue;

import org.junit.BeforeClass;
import org.junit.Test;

public class FeeTest {
    @BeforeClass
    public static void outsideAnyTest() {
        Fee.of(true, true);
    }

    @Test
    public void light() {
        assertEquals(5, Fee.of(false, true));
    }

    /** A time limit moves the test to another thread. */
    @Test(timeout = 600_000)
    public void heavy() {
        assertEquals(25, Fee.of(true, false));
    }

    @Test
    public void both() {
        assertEquals(12, Fee.of(true, true));
    }

    @Test
    public void assumes() {
        assumeTrue(Fee.of(false, false) == 0);
    }
}
