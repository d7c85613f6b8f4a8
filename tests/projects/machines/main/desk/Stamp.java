package desk;

import java.util.HashSet;
import java.util.Set;

/** Two that were built the same way differ in their numbers, and in the addresses of what they hold. */
public class Stamp {
    private static int made;

    private final int number = made++;
    private final Set<Object> keys = new HashSet<>();

    public void ink() {
        while (keys.size() < 3) {
            keys.add(new Object());
        }
    }

    public int number() {
        return number;
    }
}
