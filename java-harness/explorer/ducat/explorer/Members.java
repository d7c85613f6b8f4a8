package ducat.explorer;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds classes and their members, in an order that is the same in every JVM. */
final class Members {
    private static final Class<?>[] PRIMITIVES = {
        boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class, void.class,
    };

    private final String home;
    private final Map<String, Class<?>> types = new HashMap<>();
    private final Map<Class<?>, List<Member>> members = new HashMap<>();

    /** Calls come from the package {@code home}. */
    Members(String home) {
        this.home = home;
        Arrays.stream(PRIMITIVES).forEach(type -> types.put(type.getName(), type));
    }

    /** By its {@linkplain Class#getTypeName name}. It is not initialised. */
    Class<?> type(String name) throws ClassNotFoundException {
        Class<?> type = types.get(name);
        if (type == null) {
            type = name.endsWith("[]")
                ? Array.newInstance(type(name.substring(0, name.length() - 2)), 0).getClass()
                : Class.forName(name, false, ClassLoader.getSystemClassLoader());
            types.put(name, type);
        }
        return type;
    }

    static boolean isJdk(Class<?> type) {
        return type.getClassLoader() != ClassLoader.getSystemClassLoader();
    }

    /** Whether source code in the home package can name it. */
    boolean isAccessible(Class<?> type) {
        if (type.isArray()) {
            return isAccessible(type.getComponentType());
        }
        Class<?> outer = type.getEnclosingClass();
        boolean isInternal = isJdk(type) && !type.isPrimitive() && !type.getName().startsWith("java");
        return !type.isSynthetic() && !isInternal && isAccessible(type.getModifiers(), type)
            && (outer == null || type.isMemberClass() && isAccessible(outer));
    }

    boolean isAccessible(int modifiers, Class<?> declaring) {
        String name = declaring.getName();
        boolean isAtHome = name.substring(0, Math.max(0, name.lastIndexOf('.'))).equals(home);
        return Modifier.isPublic(modifiers) || isAtHome && !Modifier.isPrivate(modifiers);
    }

    /** The class itself, its superclasses, and then their interfaces. */
    static Set<Class<?>> lineage(Class<?> type) {
        List<Class<?>> all = new ArrayList<>();
        for (Class<?> each = type; each != null; each = each.getSuperclass()) {
            all.add(each);
        }
        for (int at = 0; at < all.size(); at++) {
            all.addAll(Arrays.asList(all.get(at).getInterfaces()));
        }
        return new LinkedHashSet<>(all);
    }

    /** Its constructors, its constants, and the methods and injected fields that it declares or inherits. */
    List<Member> of(Class<?> type) {
        return members.computeIfAbsent(type, unknown -> {
            Stream<Constructor<?>> constructors = Arrays.stream(type.getDeclaredConstructors());
            Stream<Field> constants = Arrays.stream(type.getDeclaredFields())
                .filter(it -> Modifier.isStatic(it.getModifiers()) && Modifier.isFinal(it.getModifiers()));
            Comparator<Member> order = Comparator.comparing(Member::getName).thenComparing(Member::toString);
            // Enum constants stay as they are declared.
            Stream<Field> fields = Stream.concat(constants, Injection.fieldsOf(type));
            Stream<Member> all = Stream.concat(Stream.<Member>concat(constructors, methodsOf(type)).sorted(order), fields);
            return all.filter(it -> !it.isSynthetic()).collect(Collectors.toList());
        });
    }

    private static Stream<Method> methodsOf(Class<?> type) {
        Generics generics = new Generics(type);
        Map<List<Object>, Method> methods = new LinkedHashMap<>();
        for (Class<?> owner : lineage(type)) {
            for (Method method : owner.getDeclaredMethods()) {
                boolean isInherited = owner == type || !Modifier.isStatic(method.getModifiers());
                if (isInherited && !method.isSynthetic() && !Modifier.isPrivate(method.getModifiers())) {
                    methods.putIfAbsent(Arrays.asList(method.getName(), generics.parameters(method)), method);
                }
            }
        }
        return methods.values().stream();
    }

    /** The one method that a lambda of this type implements, or null. */
    Method functionOf(Class<?> type) {
        if (!type.isInterface() || type.isAnnotation() || !Modifier.isPublic(type.getModifiers())) {
            return null;
        }
        List<Method> open = Arrays.stream(type.getMethods())
            .filter(it -> Modifier.isAbstract(it.getModifiers()) && !isOfObject(it))
            .collect(Collectors.toList());
        boolean fits = open.size() == 1 && open.get(0).getTypeParameters().length == 0;
        return fits && open.get(0).getParameterCount() <= Lambdas.MAX_PARAMETERS ? open.get(0) : null;
    }

    static boolean isOfObject(Method method) {
        return Arrays.stream(Object.class.getMethods()).anyMatch(
            it -> it.getName().equals(method.getName()) && Arrays.equals(it.getParameterTypes(), method.getParameterTypes()));
    }
}
