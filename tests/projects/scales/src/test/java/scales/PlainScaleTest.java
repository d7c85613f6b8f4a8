package scales;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class PlainScaleTest {
    @Test
    public void bulkyParcelsCostMore() {
        assertEquals(1, new Scale().fee(1, false));
        assertEquals(9, new Scale().fee(1, true));
    }
}
