package canteen;

import org.junit.jupiter.api.Test;

class ManualTest {
    @Test
    void isExcluded() {
        throw new AssertionError(Prices.soup(false));
    }
}
