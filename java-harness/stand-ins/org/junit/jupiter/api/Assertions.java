package org.junit.jupiter.api;

import java.util.Objects;
import org.junit.jupiter.api.function.Executable;

/** Stands in for JUnit's, with only what generated tests call. */
public final class Assertions {
    private Assertions() {}

    public static void assertTrue(boolean condition) {
        if (!condition) {
            throw new AssertionError();
        }
    }

    public static void assertFalse(boolean condition) {
        assertTrue(!condition);
    }

    public static void assertNull(Object actual) {
        assertTrue(actual == null);
    }

    public static void assertNotNull(Object actual) {
        assertTrue(actual != null);
    }

    public static void assertEquals(long expected, long actual) {
        assertTrue(expected == actual);
    }

    public static void assertEquals(double expected, double actual, double delta) {
        assertTrue(Double.compare(expected, actual) == 0 || Math.abs(expected - actual) <= delta);
    }

    public static void assertEquals(Object expected, Object actual) {
        assertTrue(Objects.equals(expected, actual));
    }

    public static void assertArrayEquals(Object expected, Object actual) {
        assertTrue(Objects.deepEquals(expected, actual));
    }

    public static void assertArrayEquals(Object expected, Object actual, double delta) {
        assertArrayEquals(expected, actual);
    }

    public static <T extends Throwable> T assertThrows(Class<T> expected, Executable code) {
        try {
            code.execute();
        } catch (Throwable thrown) {
            assertTrue(expected.isInstance(thrown));
            return expected.cast(thrown);
        }
        throw new AssertionError();
    }

    public static void assertDoesNotThrow(Executable code) {
        try {
            code.execute();
        } catch (Throwable thrown) {
            throw new AssertionError(thrown);
        }
    }
}
