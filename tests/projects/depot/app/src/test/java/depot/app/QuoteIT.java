package depot.app;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class QuoteIT {
    @Test
    void quotesZoneFour() {
        assertEquals("400 cents", Quote.of(4));
    }
}
