package java.lang;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Map;

/**
 * Tells mocks from the real objects whose class they share. For their inline mocks, Mockito and MockK have redefined
 * that class, so that its methods ask a dispatcher on the boot class path. This asks the same question.
 */
final class DucatMocks {
    private static final String[] DISPATCHERS = {
        "org.mockito.internal.creation.bytebuddy.inject.MockMethodDispatcher",
        "io.mockk.proxy.jvm.dispatcher.JvmMockKDispatcher",
    };

    /** The packages of the handlers of mocks that are a {@link Proxy}. */
    private static final String[] HANDLERS = {"org.easymock.", "org.spockframework."};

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

    static boolean isMockingProxy(Object proxy) {
        try {
            String handler = Proxy.getInvocationHandler(proxy).getClass().getName();
            for (String library : HANDLERS) {
                if (handler.startsWith(library)) {
                    return true;
                }
            }
        } catch (RuntimeException unanswered) {
            // It covers no edge either way.
        }
        return false;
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
