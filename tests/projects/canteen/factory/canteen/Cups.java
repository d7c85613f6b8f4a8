package canteen;

import org.testng.annotations.Test;

public class Cups {
    private final int count;

    Cups(int count) {
        this.count = count;
    }

    @Test
    public void haveAPrice() {
        Prices.tea(count);
    }
}
