package canteen;

import static org.testng.Assert.assertEquals;

import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

public class CupsTest {
    private int cents;

    @BeforeClass
    public void pour() {
        cents = Prices.tea(1);
    }

    @Test
    public void costSomething() {
        assertEquals(cents, 150);
    }
}
