package shop;

import static org.junit.Assert.assertEquals;

import org.junit.Test;
import org.junit.runner.RunWith;
import org.powermock.api.mockito.PowerMockito;
import org.powermock.core.classloader.annotations.PrepareForTest;
import org.powermock.modules.junit4.PowerMockRunner;

@RunWith(PowerMockRunner.class)
@PrepareForTest({Stock.class, Supplier.class})
public class MockedTest {
    /** It takes the ways of Day's morning, but the supplier's own code never runs. */
    @Test
    public void morning() throws Exception {
        Supplier supplier = PowerMockito.mock(Supplier.class);
        PowerMockito.when(supplier.usualAmount()).thenReturn(3);
        PowerMockito.whenNew(Supplier.class).withNoArguments().thenReturn(supplier);
        Stock stock = new Stock();
        stock.fill("as usual");
        assertEquals(2, stock.take(2));
    }
}
