package depot.app;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class QuoteTest {
    @Test
    void quotesZoneThree() {
        assertEquals("300 cents", Quote.of(3));
        assertEquals("kept", System.getProperty("literal"));
    }
}
