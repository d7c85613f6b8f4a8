package ducat.explorer;

import java.io.DataInputStream;
import java.io.IOException;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the expressions that ducat sends. */
final class Expressions {
    /** The result of a step that threw. */
    static final Object NO_RESULT = new Object();

    interface Expression {
        /** {@code results} are those of the earlier steps. */
        Object evaluate(List<Object> results) throws Throwable;
    }

    /** In two parts, so that what its arguments do is not taken for its own. */
    static final class Call implements Expression {
        private final Member member;
        private final Expression[] operands;
        private final boolean suspends;

        Call(Member member, Expression[] operands) {
            this.member = member;
            this.operands = operands;
            this.suspends = Coroutines.suspends(member);
        }

        /** The receiver comes first. */
        Object[] operands(List<Object> results) throws Throwable {
            return evaluateAll(operands, results);
        }

        /** It wraps what the member throws in an {@code InvocationTargetException}. */
        Object invoke(Object[] values) throws ReflectiveOperationException {
            boolean isStatic = Modifier.isStatic(member.getModifiers());
            if (member instanceof Field && isStatic) {
                return ((Field) member).get(null);
            } else if (member instanceof Field) {
                ((Field) member).set(values[0], values[1]);
                return values[0];
            } else if (member instanceof Constructor) {
                return ((Constructor<?>) member).newInstance(values);
            }
            Object receiver = isStatic ? null : values[0];
            Object[] arguments = isStatic ? values : Arrays.copyOfRange(values, 1, values.length);
            return suspends ? Coroutines.call((Method) member, receiver, arguments) : ((Method) member).invoke(receiver, arguments);
        }

        @Override
        public Object evaluate(List<Object> results) throws Throwable {
            return invoke(operands(results));
        }
    }

    private final Wire wire;
    private final Pulse pulse;
    private final Members members;
    private final Map<Integer, Member> numbered = new HashMap<>();

    Expressions(Wire wire, Pulse pulse, Members members) {
        this.wire = wire;
        this.pulse = pulse;
        this.members = members;
    }

    Call[] readProgram() throws IOException {
        Expression[] steps = readList();
        return Arrays.copyOf(steps, steps.length, Call[].class);
    }

    private Expression[] readList() throws IOException {
        Expression[] list = new Expression[wire.in.readInt()];
        for (int at = 0; at < list.length; at++) {
            list[at] = read();
        }
        return list;
    }

    private Expression read() throws IOException {
        int tag = wire.in.readByte();
        switch (tag) {
            case '(':
                return new Call(readMember(), readList());
            case '$':
                return resultOf(wire.in.readInt());
            case '[':
                return array(readType(), readList());
            case '>':
                return lambda(readType(), read());
            case 'm':
                return readMock(readType());
            case '{':
                return built(readProgram());
            default:
                Object constant = readConstant(tag, wire.in);
                return results -> constant;
        }
    }

    private Expression readMock(Class<?> type) throws IOException {
        if (Mocks.needsPreparing(type)) {
            pulse.beatDuring(() -> Mocks.prepare(type));
        }
        Method[] methods = new Method[wire.in.readInt()];
        Expression[] values = new Expression[methods.length];
        for (int at = 0; at < methods.length; at++) {
            wire.in.readByte();
            methods[at] = (Method) readMember();
            values[at] = read();
        }
        return results -> {
            Map<Method, Object> answers = new HashMap<>();
            for (int at = 0; at < methods.length; at++) {
                answers.put(methods[at], values[at].evaluate(results));
            }
            return Mocks.of(type, answers);
        };
    }

    private Object readConstant(int tag, DataInputStream in) throws IOException {
        switch (tag) {
            case '0':
                return null;
            case 'i':
                return Mocks.ITSELF;
            case '"':
                // As a literal in a test would be.
                return wire.readText().intern();
            case '.':
                return readType();
            default:
                return box(tag, in.readLong());
        }
    }

    private static Object box(int descriptor, long bits) {
        double real = Double.longBitsToDouble(bits);
        Object[] boxes = {bits != 0, (byte) bits, (char) bits, (short) bits, (int) bits, bits, (float) real, real};
        return boxes["ZBCSIJFD".indexOf(descriptor)];
    }

    private Class<?> readType() throws IOException {
        try {
            return members.type(wire.readText());
        } catch (ClassNotFoundException lost) {
            throw new IOException(lost);
        }
    }

    /** The first time, its number comes with its class and its position there. */
    private Member readMember() throws IOException {
        int number = wire.in.readInt();
        if (!numbered.containsKey(number)) {
            Member member = members.of(readType()).get(wire.in.readInt());
            if (!Members.isJdk(member.getDeclaringClass())) {
                ((AccessibleObject) member).setAccessible(true);
            }
            numbered.put(number, member);
        }
        return numbered.get(number);
    }

    private static Expression resultOf(int step) {
        return results -> {
            if (results.get(step) == NO_RESULT) {
                throw new IllegalArgumentException("that step threw");
            }
            return results.get(step);
        };
    }

    /** The result of the first step. A later one may throw, as it did in a test. */
    private static Expression built(Call[] steps) {
        return outer -> {
            List<Object> results = new ArrayList<>();
            results.add(steps[0].evaluate(results));
            for (int at = 1; at < steps.length; at++) {
                try {
                    results.add(steps[at].evaluate(results));
                } catch (InvocationTargetException thrown) {
                    results.add(NO_RESULT);
                }
            }
            return results.get(0);
        };
    }

    private static Expression array(Class<?> type, Expression[] elements) {
        return results -> {
            Object array = Array.newInstance(type.getComponentType(), elements.length);
            for (int at = 0; at < elements.length; at++) {
                Array.set(array, at, elements[at].evaluate(results));
            }
            return array;
        };
    }

    private Expression lambda(Class<?> type, Expression value) {
        Method function = members.functionOf(type);
        return results -> Lambdas.factory(type, function).invokeWithArguments(new Object[] {value.evaluate(results)});
    }

    private static Object[] evaluateAll(Expression[] expressions, List<Object> results) throws Throwable {
        Object[] values = new Object[expressions.length];
        for (int at = 0; at < values.length; at++) {
            values[at] = expressions[at].evaluate(results);
        }
        return values;
    }
}
