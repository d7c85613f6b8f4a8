package canteen;

import static org.junit.jupiter.api.Assertions.assertEquals;

import canteen.beans.Counter;
import canteen.beans.Waiter;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

@SpringJUnitConfig(Counter.class)
class ThankTest {
    @Autowired Waiter waiter;

    @Test
    void usesItsBean() {
        assertEquals("thanks", waiter.thank());
    }
}
