package scales;

import static org.testng.Assert.assertEquals;

import org.testng.annotations.Test;

public class ScaleSuite {
    @Test
    public void lightParcelsAreCheap() {
        assertEquals(new Scale().fee(1, false), 1);
    }

    @Test
    public void bulkyParcelsAreDear() {
        assertEquals(new Scale().fee(1, true), 9);
    }
}
