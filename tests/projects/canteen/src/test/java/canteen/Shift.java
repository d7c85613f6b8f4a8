package canteen;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

/** Whichever shift comes second finds everything prepared. */
abstract class Shift {
    @Test
    void isPrepared() {
        assertEquals("900 50 25 stew", Costs.RENT + " " + Tips.usual() + " " + Kitchen.tray().deposit() + " " + Menu.DISH);
    }
}
