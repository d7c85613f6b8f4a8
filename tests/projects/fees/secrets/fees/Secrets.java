package fees;

import java.io.File;
import java.util.Arrays;
import java.util.List;
import java.util.ResourceBundle;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.testng.annotations.DataProvider;

/** Each framework gets a password as an argument. */
public class Secrets {
    static final String PASSWORD = System.getenv("PASSWORD");

    @RunWith(Parameterized.class)
    public static class Junit4 {
        @Parameterized.Parameter public String password;

        @Parameterized.Parameters(name = "{0}")
        public static List<String> passwords() {
            return Arrays.asList(PASSWORD, PASSWORD + "2");
        }

        @org.junit.Test
        public void logsIn() {
            throw new AssertionError(password + Fee.of(true, true));
        }
    }

    static class Jupiter {
        static List<String> passwords() {
            return Arrays.asList(PASSWORD);
        }

        @ParameterizedTest
        @MethodSource("passwords")
        void looksUp(String password) {
            List<Callable<?>> lookups = Arrays.asList(
                    () -> Class.forName("fees." + password),
                    () -> ResourceBundle.getBundle(password),
                    () -> Fee.class.getResource(password),
                    () -> new File(password).exists(),
                    () -> System.getProperty(password));
            for (Callable<?> lookup : lookups) {
                try {
                    lookup.call();
                } catch (Exception absent) {
                    continue;
                }
            }
        }

        @TestFactory
        DynamicTest dynamic() {
            return DynamicTest.dynamicTest(PASSWORD, () -> {});
        }
    }

    public static class TestNg {
        @DataProvider
        public Object[][] passwords() {
            return new Object[][] {{PASSWORD}, {PASSWORD + "2"}};
        }

        @org.testng.annotations.Test(dataProvider = "passwords")
        public void logsIn(String password) {
            Fee.of(false, false);
        }
    }
}
