package canteen;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class TeaTest {
    private static int cups;

    @BeforeAll
    static void count() {
        cups = Kitchen.cups();
    }

    @Test
    void byTheCup() {
        assertEquals(300, Prices.tea(cups));
    }
}
