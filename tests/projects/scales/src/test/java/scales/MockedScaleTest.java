package scales;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.spy;
import static org.mockito.Mockito.when;

import org.junit.jupiter.api.Test;

class MockedScaleTest {
    @Test
    void worksBeforeAndAfterMockitoRewritesTheClass() {
        assertEquals(1, new Scale().fee(1, false));

        Scale stub = mock(Scale.class);
        when(stub.fee(1, true)).thenReturn(42);
        assertEquals(42, stub.fee(1, true));

        assertEquals(5, spy(new Scale()).fee(30, false));
    }
}
