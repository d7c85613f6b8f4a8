package ducat.explorer;

import java.lang.reflect.Array;
import java.lang.reflect.Executable;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Erases types as one class sees them: if it extends {@code Box<String>}, a {@code T} of {@code Box} is a string. */
final class Generics {
    private final Map<Type, Type> bindings = new HashMap<>();

    Generics(Class<?> type) {
        for (Class<?> each : Members.lineage(type)) {
            bind(each.getGenericSuperclass());
            Arrays.stream(each.getGenericInterfaces()).forEach(this::bind);
        }
    }

    private void bind(Type supertype) {
        if (supertype instanceof ParameterizedType) {
            Type[] variables = erase(supertype).getTypeParameters();
            Type[] arguments = ((ParameterizedType) supertype).getActualTypeArguments();
            for (int at = 0; at < variables.length; at++) {
                // Erased at once, since an inner class can bind its outer one's variable to itself.
                bindings.putIfAbsent(variables[at], erase(arguments[at]));
            }
        }
    }

    Class<?> erase(Type type) {
        if (type instanceof ParameterizedType) {
            return (Class<?>) ((ParameterizedType) type).getRawType();
        } else if (type instanceof GenericArrayType) {
            return Array.newInstance(erase(((GenericArrayType) type).getGenericComponentType()), 0).getClass();
        } else if (type instanceof WildcardType) {
            Type[] lower = ((WildcardType) type).getLowerBounds();
            return erase(lower.length > 0 ? lower[0] : ((WildcardType) type).getUpperBounds()[0]);
        } else if (type instanceof TypeVariable) {
            return erase(bindings.getOrDefault(type, ((TypeVariable<?>) type).getBounds()[0]));
        }
        return (Class<?>) type;
    }

    /** A signature leaves out the parameters that a compiler adds, and is no use then. */
    static Type[] declaredParameters(Executable member) {
        Type[] generic = member.getGenericParameterTypes();
        return generic.length == member.getParameterCount() ? generic : member.getParameterTypes();
    }

    List<Class<?>> parameters(Executable member) {
        return eraseAll(declaredParameters(member));
    }

    List<Class<?>> arguments(Type type) {
        return type instanceof ParameterizedType
            ? eraseAll(((ParameterizedType) type).getActualTypeArguments())
            : Collections.emptyList();
    }

    private List<Class<?>> eraseAll(Type[] types) {
        return Arrays.stream(types).map(this::erase).collect(Collectors.toList());
    }
}
