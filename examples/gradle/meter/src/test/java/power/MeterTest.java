package power;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class MeterTest {
    @Test
    void countsPastTheEndOfTheDial() {
        assertEquals(15, Meter.units(99_990, 5));
    }
}
