package canteen;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class ParentTest {
    @Test
    void paysHere() {
        assertEquals(300, Prices.soup(false));
    }
}
