package depot.core;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class FarTest {
    @Test
    void pricesZoneTwo() {
        assertEquals(200, Rates.cents(2));
    }
}
