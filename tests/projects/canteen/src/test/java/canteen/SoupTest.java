package canteen;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class SoupTest {
    @Test
    void small() {
        assertEquals(300, Prices.soup(false));
    }

    @Nested
    class Large {
        @Test
        void costsMore() {
            assertEquals(400, Prices.soup(true));
        }
    }
}
