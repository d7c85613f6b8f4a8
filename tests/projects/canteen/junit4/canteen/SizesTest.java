package canteen;

import static org.junit.Assert.assertTrue;

import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/** Its parameters are worked out before any test class starts. */
@RunWith(Parameterized.class)
public class SizesTest {
    @Parameterized.Parameter
    public int cents;

    @Parameterized.Parameters
    public static Object[] prices() {
        return new Object[] {Prices.soup(true)};
    }

    @Test
    public void costSomething() {
        assertTrue(cents > 0);
    }
}
