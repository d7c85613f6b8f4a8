package canteen;

import org.junit.jupiter.api.Test;

class MenuTest {
    @Test
    void hasADish() {
        Menu.DISH.length();
    }
}
