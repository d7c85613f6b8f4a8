package dev.ducat.model;

import java.io.File;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/**
 * An object of Maven's or Gradle's API, or null.
 *
 * <p>The binary embeds this code and is built without those tools, and the types of Gradle's Kotlin plugin are in a
 * class loader that others cannot see. So calls go by name.
 */
final class Reflected {
    final Object value;

    Reflected(Object value) {
        this.value = value;
    }

    /** Null if this is null, or if its version of the API has no such method. */
    Reflected call(String name, Object... arguments) {
        if (value == null) {
            return this;
        }
        for (Method method : value.getClass().getMethods()) {
            if (method.getName().equals(name) && takes(method, arguments)) {
                return invoke(method, arguments);
            }
        }
        return new Reflected(null);
    }

    private static boolean takes(Method method, Object[] arguments) {
        Class<?>[] types = method.getParameterTypes();
        boolean takes = types.length == arguments.length;
        for (int index = 0; takes && index < types.length; index++) {
            takes = types[index].isInstance(arguments[index]);
        }
        return takes;
    }

    private Reflected invoke(Method method, Object[] arguments) {
        try {
            // The method is public, but its class need not be.
            method.setAccessible(true);
            return new Reflected(method.invoke(value, arguments));
        } catch (IllegalAccessException | InvocationTargetException failure) {
            throw new IllegalStateException(method + " failed: " + failure.getCause(), failure);
        }
    }

    /** The elements of a collection or an array. */
    List<Reflected> items() {
        List<Reflected> items = new ArrayList<>();
        if (value instanceof Object[]) {
            for (Object item : (Object[]) value) {
                items.add(new Reflected(item));
            }
        } else if (value != null) {
            for (Object item : (Iterable<?>) value) {
                items.add(new Reflected(item));
            }
        }
        return items;
    }

    boolean isTrue() {
        return Boolean.parseBoolean(text());
    }

    String text() {
        return value == null ? null : value.toString().trim();
    }

    File file() {
        return value == null ? null : new File(value.toString());
    }
}
