package ducat.explorer;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;

/**
 * One call of a suspending function of Kotlin's, in {@code runBlocking} as a written test has it.
 *
 * <p>Many made-up calls wait for what never comes. Such a one is cancelled, and counts as a call that cannot be made.
 */
final class Coroutines extends TimerTask implements InvocationHandler {
    private static final String CONTINUATION = "kotlin.coroutines.Continuation";

    /** How long a function may stay suspended at first. That halves whenever it is cancelled, down to 1 ms. */
    private static final int PATIENCE_MILLIS = 32;

    private static final Map<Method, Integer> PATIENCE = new HashMap<>();
    private static final Timer TIMER = new Timer("ducat", true);

    /** Null if kotlinx.coroutines is not on the class path. */
    private static final Method RUN_BLOCKING = findRunBlocking();

    private final Thread caller = Thread.currentThread();
    private final Method function;
    private final Object receiver;
    private final Object[] arguments;
    private boolean isOver, isCancelled;

    private Coroutines(Method function, Object receiver, Object[] arguments) {
        this.function = function;
        this.receiver = receiver;
        this.arguments = Arrays.copyOf(arguments, arguments.length + 1);
    }

    private static Method findRunBlocking() {
        try {
            return Class.forName("kotlinx.coroutines.BuildersKt").getMethod("runBlocking",
                Class.forName("kotlin.coroutines.CoroutineContext"), Class.forName("kotlin.jvm.functions.Function2"));
        } catch (ReflectiveOperationException | LinkageError absent) {
            return null;
        }
    }

    /** Whether it is a suspending function that can be called. */
    static boolean suspends(Member member) {
        if (RUN_BLOCKING == null || !(member instanceof Method) || ((Method) member).getReturnType() != Object.class) {
            return false;
        }
        Class<?>[] parameters = ((Method) member).getParameterTypes();
        return parameters.length > 0 && parameters[parameters.length - 1].getName().equals(CONTINUATION);
    }

    /** The arguments lack the continuation. */
    static Object call(Method function, Object receiver, Object[] arguments) throws ReflectiveOperationException {
        Coroutines call = new Coroutines(function, receiver, arguments);
        Class<?> blockType = RUN_BLOCKING.getParameterTypes()[1];
        Object block = Proxy.newProxyInstance(blockType.getClassLoader(), new Class<?>[] {blockType}, call);
        Object context = Class.forName("kotlin.coroutines.EmptyCoroutineContext").getField("INSTANCE").get(null);
        try {
            Object result = RUN_BLOCKING.invoke(null, context, block);
            return result != null && result.getClass().getName().equals("kotlin.Unit") ? null : result;
        } catch (InvocationTargetException wrapper) {
            // The proxy has wrapped a checked exception.
            Throwable thrown = wrapper.getCause();
            throw thrown instanceof UndeclaredThrowableException ? new InvocationTargetException(thrown.getCause()) : wrapper;
        } finally {
            call.end();
        }
    }

    /** The block, which gets a scope and a continuation. */
    @Override
    public Object invoke(Object block, Method method, Object[] given) throws Throwable {
        if (method.getDeclaringClass() == Object.class) {
            return method.invoke(this, given);
        }
        arguments[arguments.length - 1] = given[1];
        Object result;
        try {
            result = function.invoke(receiver, arguments);
        } catch (InvocationTargetException wrapper) {
            throw wrapper.getCause();
        } catch (IllegalArgumentException | NullPointerException uncallable) {
            isCancelled = true;
            return null;
        }
        if (result instanceof Enum && ((Enum<?>) result).name().equals("COROUTINE_SUSPENDED")) {
            TIMER.schedule(this, PATIENCE.getOrDefault(function, PATIENCE_MILLIS));
        }
        return result;
    }

    /** An interrupt makes {@code runBlocking} cancel its coroutine. */
    @Override
    public synchronized void run() {
        if (!isOver) {
            isCancelled = true;
            caller.interrupt();
        }
    }

    private synchronized void end() {
        isOver = true;
        cancel();
        if (isCancelled) {
            Thread.interrupted();
            PATIENCE.put(function, Math.max(1, PATIENCE.getOrDefault(function, PATIENCE_MILLIS) / 2));
            throw new IllegalArgumentException("it did not resume");
        }
    }
}
