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
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Answers as a mock of Mockito's does, at a small part of the cost. A test that is written gets the real one, and is
 * left out if it does not pass with that. Only Mockito can make the mock of a class, which then answers in the same way.
 */
final class Mocks implements InvocationHandler {
    private static final int MAX_COMMANDS = 100;

    /** Each puts a call that a mock has got into words. */
    private static final List<Supplier<String>> COMMANDS = new ArrayList<>();

    /** As an answer, it stands for the mock that gives it. */
    static final Object ITSELF = new Object();

    private static final Set<Class<?>> PREPARED = new HashSet<>();

    static volatile boolean notesCommands;

    /** Whether a mock has given null for want of an answer. */
    static volatile boolean hasLackedAnswer;

    private final Class<?> type;
    private final Map<Method, Object> answers;

    private Mocks(Class<?> type, Map<Method, Object> answers) {
        this.type = type;
        this.answers = answers;
    }

    static Object of(Class<?> type, Map<Method, Object> answers) throws ReflectiveOperationException {
        Mocks handler = new Mocks(type, answers);
        return type.isInterface() ? proxy(type, handler) : ofClass(type, handler);
    }

    private static Object proxy(Class<?> type, InvocationHandler handler) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
    }

    private static Object ofClass(Class<?> type, Mocks handler) throws ReflectiveOperationException {
        Class<?> mockito = Class.forName("org.mockito.Mockito"), settingsType = Class.forName("org.mockito.MockSettings");
        Class<?> answerType = Class.forName("org.mockito.stubbing.Answer");
        Class<?> invocationType = Class.forName("org.mockito.invocation.InvocationOnMock");
        Object answer = proxy(answerType, (self, method, given) -> method.getDeclaringClass() == Object.class
            ? handler.invoke(self, method, given)
            : handler.invoke(invocationType.getMethod("getMock").invoke(given[0]), (Method) invocationType.getMethod("getMethod").invoke(given[0]),
                (Object[]) invocationType.getMethod("getArguments").invoke(given[0])));
        Object settings = settingsType.getMethod("stubOnly").invoke(mockito.getMethod("withSettings").invoke(null));
        settings = settingsType.getMethod("defaultAnswer", answerType).invoke(settings, answer);
        return mockito.getMethod("mock", Class.class, settingsType).invoke(null, type, settings);
    }

    /** Holds once for each class, whose first mock takes Mockito seconds. */
    static boolean needsPreparing(Class<?> type) {
        return !type.isInterface() && PREPARED.add(type);
    }

    static void prepare(Class<?> type) {
        try {
            of(type, new HashMap<>());
        } catch (ReflectiveOperationException refused) {
            // Each step that needs such a mock fails in the same way.
        }
    }

    /** The calls that mocks have got since the last call of this, one to a line. */
    static synchronized String takeCommands() {
        String lines = new ArrayList<>(COMMANDS).stream().map(Supplier::get).collect(Collectors.joining("\n"));
        COMMANDS.clear();
        return lines;
    }

    static synchronized void forgetCommands() {
        COMMANDS.clear();
    }

    private static synchronized void note(Class<?> type, Method method, Object[] arguments) {
        if (notesCommands && COMMANDS.size() < MAX_COMMANDS) {
            COMMANDS.add(() -> line(type, method, arguments));
        }
    }

    /** A call's class, name, descriptor and arguments, with tabs between. */
    private static String line(Class<?> type, Method method, Object[] arguments) {
        Class<?>[] parameters = method.getParameterTypes();
        String descriptor = MethodType.methodType(method.getReturnType(), parameters).toMethodDescriptorString();
        StringBuilder line = new StringBuilder(type.getName() + "\t" + method.getName() + "\t" + descriptor);
        for (int at = 0; at < parameters.length; at++) {
            // Mockito spreads variable arguments.
            String literal = method.isVarArgs() ? "?" : DucatLiterals.of(arguments[at]);
            line.append('\t').append(literal == null ? "?" + properties(parameters[at], arguments[at]) : literal);
        }
        return line.toString();
    }

    /** The name and the literal of each getter, after a U+0001. */
    private static String properties(Class<?> type, Object argument) {
        Set<String> properties = new TreeSet<>();
        for (Method getter : Members.isJdk(type) ? new Method[0] : type.getMethods()) {
            Class<?> result = getter.getReturnType();
            boolean hasLiterals = MethodType.methodType(result).unwrap().returnType().isPrimitive() || result == String.class || result.isEnum();
            if (getter.getName().matches("(get|is)[A-Z].*") && getter.getParameterCount() == 0 && hasLiterals && result != void.class) {
                try {
                    getter.setAccessible(true);
                    properties.add("\1" + getter.getName() + " " + DucatLiterals.of(getter.invoke(argument)));
                } catch (ReflectiveOperationException | RuntimeException unreadable) {
                    // Nothing is asserted of it.
                }
            }
        }
        return String.join("", properties);
    }

    @Override
    public Object invoke(Object mock, Method method, Object[] arguments) {
        if (method.getDeclaringClass() == Object.class) {
            int hash = System.identityHashCode(mock);
            return method.getName().equals("equals") ? mock == arguments[0]
                : method.getName().equals("hashCode") ? (Object) hash : "Mock, hashCode: " + hash;
        }
        note(type, method, arguments == null ? new Object[0] : arguments);
        Object answer = answers.containsKey(method) ? answers.get(method) : emptyValue(method.getReturnType());
        hasLackedAnswer |= answer == null && method.getReturnType() != void.class;
        return answer == ITSELF ? mock : answer;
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
