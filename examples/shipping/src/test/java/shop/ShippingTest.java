package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class ShippingTest {
    @Test
    void membersPayNothingForStandard() {
        assertEquals(0, Shipping.cents(5, true, false));
    }

    @Test
    void expressCostsExtra() {
        assertEquals(600, Shipping.cents(5, false, true));
    }
}
