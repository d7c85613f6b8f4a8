package java.lang;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Map;

/**
 * Tells the inline mocks of Mockito and MockK from real objects, whose class they share. Each library has redefined
 * that class, so that its methods ask a dispatcher on the boot class path. This asks the same question.
 */
final class DucatMocks {
    private static final String[] DISPATCHERS = {
        "org.mockito.internal.creation.bytebuddy.inject.MockMethodDispatcher",
        "io.mockk.proxy.jvm.dispatcher.JvmMockKDispatcher",
    };

    /** For each library that has been found: its dispatchers, and their method {@code isMock}. */
    private static final Map<?, ?>[] INSTANCES = new Map<?, ?>[DISPATCHERS.length];
    private static final Method[] QUESTIONS = new Method[DISPATCHERS.length];

    private DucatMocks() {}

    static void link() {
        isRedefined(DucatMocks.class);
    }

    static boolean isMock(Object object, Class<?> type) {
        if (!isRedefined(type)) {
            return false;
        }
        if (isMockOfKnownLibrary(object)) {
            return true;
        }
        for (int library = 0; library < DISPATCHERS.length; library++) {
            find(library);
        }
        return isMockOfKnownLibrary(object);
    }

    private static native boolean isRedefined(Class<?> type);

    private static boolean isMockOfKnownLibrary(Object object) {
        for (int library = 0; library < DISPATCHERS.length; library++) {
            Map<?, ?> instances = INSTANCES[library];
            if (instances == null) {
                continue;
            }
            try {
                for (Object dispatcher : instances.values()) {
                    if ((Boolean) QUESTIONS[library].invoke(dispatcher, object)) {
                        return true;
                    }
                }
            } catch (ReflectiveOperationException | RuntimeException unanswered) {
                // What may be a mock must not cover an edge.
                return true;
            }
        }
        return false;
    }

    private static void find(int library) {
        if (INSTANCES[library] != null) {
            return;
        }
        try {
            Class<?> type = Class.forName(DISPATCHERS[library], false, null);
            for (Field field : type.getDeclaredFields()) {
                if (Modifier.isStatic(field.getModifiers()) && Map.class.isAssignableFrom(field.getType())) {
                    field.setAccessible(true);
                    QUESTIONS[library] = type.getMethod("isMock", Object.class);
                    INSTANCES[library] = (Map<?, ?>) field.get(null);
                }
            }
        } catch (ReflectiveOperationException | LinkageError | RuntimeException absent) {
            // Something else has redefined the class.
        }
    }
}
