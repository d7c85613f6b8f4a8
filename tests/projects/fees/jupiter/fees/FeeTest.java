package fees;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class FeeTest {
    @BeforeAll
    static void outsideAnyTest() {
        Fee.of(true, true);
    }

    @Test
    void light() {
        assertEquals(5, Fee.of(false, true));
    }

    @Test
    void heavy() {
        assertEquals(25, Fee.of(true, false));
    }

    @Test
    void both() {
        assertEquals(12, Fee.of(true, true));
    }

    @Test
    void assumes() {
        assumeTrue(Fee.of(false, false) == 0);
    }
}
