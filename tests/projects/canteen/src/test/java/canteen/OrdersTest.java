package canteen;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

class OrdersTest {
    @Test
    void areForTea() throws IOException {
        for (File day : new File("src/test/orders").listFiles()) {
            assertEquals("tea", Files.readAllLines(day.toPath()).get(0));
        }
    }
}
