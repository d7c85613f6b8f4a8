package fees;

import static org.testng.Assert.assertEquals;

import org.testng.SkipException;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

public class FeeTest {
    @BeforeClass
    public void outsideAnyTest() {
        Fee.of(true, true);
    }

    @Test
    public void light() {
        assertEquals(Fee.of(false, true), 5);
    }

    @Test(timeOut = 600_000)
    public void heavy() {
        assertEquals(Fee.of(true, false), 25);
    }

    @Test
    public void both() {
        assertEquals(Fee.of(true, true), 12);
    }

    @Test
    public void assumes() {
        throw new SkipException("the fee is " + Fee.of(false, false));
    }
}
