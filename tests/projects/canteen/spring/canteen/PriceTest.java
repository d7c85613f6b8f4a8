package canteen;

import static org.junit.jupiter.api.Assertions.assertEquals;

import canteen.beans.Counter;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

@SpringJUnitConfig(Counter.class)
class PriceTest {
    @Autowired Integer price;

    @Test
    void usesItsBean() {
        assertEquals(150, price);
    }
}
