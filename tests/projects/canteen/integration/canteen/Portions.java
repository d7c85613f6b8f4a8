package canteen;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

abstract class Portions {
    @Nested
    class Halves {
        @Test
        void inherited() {
            Prices.soup(false);
        }
    }
}
