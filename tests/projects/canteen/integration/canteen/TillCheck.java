package canteen;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class TillCheck {
    @Test
    void needsItsSetUp() {
        assertEquals("open", System.getProperty("till"));
        Prices.soup(false);
    }
}
