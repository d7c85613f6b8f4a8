package canteen;

import static org.junit.Assert.assertEquals;

import org.junit.BeforeClass;
import org.junit.Test;

public class CupsTest {
    private static int cents;

    @BeforeClass
    public static void pour() {
        cents = Prices.tea(1);
    }

    @Test
    public void costSomething() {
        assertEquals(150, cents);
    }
}
