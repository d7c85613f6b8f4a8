package canteen;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class SeatsTest {
    @Test
    void areEnough() {
        assertEquals(40, Limits.SEATS);
    }
}
