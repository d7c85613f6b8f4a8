package library;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

/** No test renews a new book. */
class LoanTest {
    @Test
    void aNewBookIsDueInAWeek() {
        assertEquals(7, Loan.days(true, false));
    }

    @Test
    void renewingDoublesTheLoan() {
        assertEquals(28, Loan.days(false, false));
        assertEquals(56, Loan.days(false, true));
    }
}
