package depot.core;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class NearTest {
    @Test
    void pricesZoneOne() {
        assertEquals(100, Rates.cents(1));
    }
}
