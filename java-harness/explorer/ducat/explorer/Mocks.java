package ducat.explorer;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Answers as a mock of Mockito's does, at a small part of the cost. A test that is written gets the real one, and is
 * left out if it does not pass with that.
 */
final class Mocks implements InvocationHandler {
    private static final int MAX_COMMANDS = 100;

    /** The calls of methods without a result, each as its interface, its name, its descriptor and its literals, with tabs between. */
    private static final List<String> COMMANDS = new ArrayList<>();

    private final Class<?> type;
    private final Map<Method, Object> answers;

    private Mocks(Class<?> type, Map<Method, Object> answers) {
        this.type = type;
        this.answers = answers;
    }

    static Object of(Class<?> type, Map<Method, Object> answers) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, new Mocks(type, answers));
    }

    /** The commands that mocks have got since the last call of this, one to a line. */
    static synchronized String takeCommands() {
        String lines = String.join("\n", COMMANDS);
        COMMANDS.clear();
        return lines;
    }

    private static synchronized void note(Class<?> type, Method method, Object[] arguments) {
        if (COMMANDS.size() < MAX_COMMANDS) {
            String descriptor = MethodType.methodType(void.class, method.getParameterTypes()).toMethodDescriptorString();
            StringBuilder line = new StringBuilder(type.getName() + "\t" + method.getName() + "\t" + descriptor);
            for (Object argument : arguments) {
                String literal = DucatLiterals.of(argument);
                line.append('\t').append(literal == null ? "?" : literal);
            }
            COMMANDS.add(line.toString());
        }
    }

    @Override
    public Object invoke(Object mock, Method method, Object[] arguments) {
        if (method.getDeclaringClass() == Object.class) {
            int hash = System.identityHashCode(mock);
            return method.getName().equals("equals") ? mock == arguments[0]
                : method.getName().equals("hashCode") ? (Object) hash : "Mock, hashCode: " + hash;
        } else if (method.getReturnType() == void.class) {
            note(type, method, arguments == null ? new Object[0] : arguments);
            return null;
        }
        return answers.containsKey(method) ? answers.get(method) : emptyValue(method.getReturnType());
    }

    private static Object emptyValue(Class<?> type) {
        Class<?> primitive = MethodType.methodType(type).unwrap().returnType();
        if (primitive.isPrimitive() && primitive != void.class) {
            return Array.get(Array.newInstance(primitive, 1), 0);
        } else if (type == Iterable.class || type == Collection.class || type == List.class) {
            return new LinkedList<>();
        } else if (type == Set.class) {
            return new HashSet<>();
        } else if (type == Map.class) {
            return new HashMap<>();
        }
        return type == Optional.class ? Optional.empty() : type == Stream.class ? Stream.empty() : null;
    }
}
