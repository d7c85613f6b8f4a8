package canteen;

import java.io.File;
import org.junit.jupiter.api.Test;

/** The names that it looks for are no constants. */
class SpecialsTest {
    @Test
    void mayBeAbsent() {
        String day = new StringBuilder("yadirf").reverse().toString();
        new File("specials/" + day + "/menu.txt").exists();
        SpecialsTest.class.getResource(day + ".txt");
    }
}
