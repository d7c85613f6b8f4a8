package ducat.explorer;

import java.lang.invoke.LambdaConversionException;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;

/** Makes real lambdas that return one value. They hold it in a field, so it is part of their shape. */
final class Lambdas {
    static final int MAX_PARAMETERS = 3;

    private static final Map<Class<?>, MethodHandle> FACTORIES = new HashMap<>();

    private Lambdas() {}

    /** It takes the value. */
    static MethodHandle factory(Class<?> type, Method function) throws ReflectiveOperationException, LambdaConversionException {
        if (!FACTORIES.containsKey(type)) {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            MethodType signature = MethodType.methodType(function.getReturnType(), function.getParameterTypes());
            MethodHandle body = lookup.findStatic(Lambdas.class, "give", MethodType.genericMethodType(function.getParameterCount() + 1));
            MethodType captures = MethodType.methodType(type, Object.class);
            FACTORIES.put(type, LambdaMetafactory.metafactory(lookup, function.getName(), captures, signature, body, signature).getTarget());
        }
        return FACTORIES.get(type);
    }

    static Object give(Object value) {
        return value;
    }

    static Object give(Object value, Object first) {
        return value;
    }

    static Object give(Object value, Object first, Object second) {
        return value;
    }

    static Object give(Object value, Object first, Object second, Object third) {
        return value;
    }
}
