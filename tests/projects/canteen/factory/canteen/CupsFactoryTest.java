package canteen;

import org.testng.annotations.Factory;

public class CupsFactoryTest {
    @Factory
    public Object[] cups() {
        return new Object[] {new Cups(1), new Cups(2)};
    }
}
