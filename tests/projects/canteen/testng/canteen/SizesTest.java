package canteen;

import static org.testng.Assert.assertTrue;

import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class SizesTest {
    @DataProvider
    public Object[][] prices() {
        return new Object[][] {{Prices.soup(true)}};
    }

    @Test(dataProvider = "prices")
    public void costSomething(int cents) {
        assertTrue(cents > 0);
    }
}
