package canteen;

import org.junit.Test;

public class RentTest {
    @Test
    public void isDue() {
        Prices.rent();
    }
}
