package canteen;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class ChildTest {
    public static void main(String[] arguments) {
        System.exit(Prices.tea(1));
    }

    @Test
    void paysInAnotherJvm() throws IOException, InterruptedException {
        String java = System.getProperty("java.home") + "/bin/java";
        String classPath = System.getProperty("java.class.path");
        assertEquals(150, new ProcessBuilder(java, "-cp", classPath, "canteen.ChildTest").start().waitFor());
    }
}
