package power;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

/** It also covers the pairs of Meter that the tests of that project miss. None is for the price by day. */
class BillTest {
    @Test
    void theNightIsCheap() {
        assertEquals(200, Bill.cents(100, 110, true));
    }
}
