package java.lang;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Records the outermost calls on the objects of the classes that {@code run --states} names, each with the
 * {@linkplain DucatShape shape} of its object before and after. So it needs to keep no object.
 *
 * <p>It also records how the objects of their arguments' classes are made and changed.
 *
 * <p>A method passes its arguments and enters. It gets a mark, with which it leaves, however it ends.
 */
public final class DucatStates {
    /** The values of objects that one JVM reads, which bounds what the recording costs. */
    private static final AtomicLong ALLOWANCE = new AtomicLong(200_000_000);
    /** The classes of arguments have their own, so that they cannot crowd out those that were named. */
    private static final AtomicLong ALLOWANCE_OF_ARGUMENTS = new AtomicLong(100_000_000);

    /** Why a class is recorded, as the agent numbers it. */
    private static final int UNWATCHED = 0, NAMED = 1;

    private static final ThreadLocal<DucatStates> OF_THREAD = new ThreadLocal<>();
    private static final ConcurrentHashMap<String, Integer> ROLES = new ConcurrentHashMap<>();
    private static final int NO_MARK = -1;

    /** Every shape has this bit. The agent gets one without it if it must keep the shape from giving text away. */
    private static final long HAS_NO_TEXT = 2;

    private final List<Object> arguments = new ArrayList<>();
    private final List<Call> open = new ArrayList<>();

    static final class Call {
        /** Null in a constructor or a factory. */
        Object object;
        String type;
        int method;
        boolean isConstructor;
        /** Null unless the call is outermost. */
        String arguments;
        long before;
        /** What pays for its shapes. */
        AtomicLong allowance;
    }

    private DucatStates() {}

    private static DucatStates ofThread() {
        if (OF_THREAD.get() == null) {
            OF_THREAD.set(new DucatStates());
        }
        return OF_THREAD.get();
    }

    public static void argument(Object value) {
        try {
            ofThread().arguments.add(value);
        } catch (VirtualMachineError noRoom) {
            // The call then has too few, and the explorer cannot repeat it.
        }
    }

    public static int enter(Object object, int method) {
        return enter(object, object.getClass().getName(), method, false);
    }

    public static int construct(String type, int method) {
        return enter(null, type, method, true);
    }

    public static int produce(String type, int method) {
        return enter(null, type, method, false);
    }

    private static int enter(Object object, String type, int method, boolean isConstructor) {
        try {
            DucatStates thread = ofThread();
            Object[] arguments = thread.arguments.toArray();
            thread.arguments.clear();
            int role = roleOf(type);
            AtomicLong allowance = role == NAMED ? ALLOWANCE : ALLOWANCE_OF_ARGUMENTS;
            if (role == UNWATCHED || allowance.get() < 0) {
                return NO_MARK;
            }
            Call call = new Call();
            call.object = object;
            call.type = type;
            call.allowance = allowance;
            call.method = method;
            call.isConstructor = isConstructor;
            if (thread.isOutermost(call)) {
                call.before = object == null ? 0 : shapeOf(object, allowance);
                call.arguments = written(arguments, call);
            }
            thread.open.add(call);
            return thread.open.size() - 1;
        } catch (VirtualMachineError noRoom) {
            return NO_MARK;
        }
    }

    public static void leave(int mark) {
        close(mark, null, null);
    }

    /** A constructor or a factory returns. */
    public static void made(Object object, int mark) {
        close(mark, object, null);
    }

    public static void threw(Object thrown, int mark) {
        close(mark, null, thrown.getClass().getName());
    }

    private static void close(int mark, Object made, String thrown) {
        try {
            List<Call> open = ofThread().open;
            if (mark == NO_MARK || mark >= open.size()) {
                return;
            }
            int first = mark;
            // No handler may cover one constructor's call of another, so the callee ends both.
            while (thrown != null && first > 0 && open.get(first).isConstructor && open.get(first - 1).isConstructor
                && open.get(first - 1).type.equals(open.get(first).type)) {
                first--;
            }
            Call call = open.get(first);
            open.subList(first, open.size()).clear();
            Object object = call.object == null ? made : call.object;
            if (call.arguments != null && (object == null ? thrown != null : object.getClass().getName().equals(call.type))) {
                long after = object == null ? 0 : shapeOf(object, call.allowance);
                if (after != call.before || roleOf(call.type) == NAMED) {
                    publish(call.method, call.type, call.before, after, call.arguments, thrown);
                }
            }
        } catch (VirtualMachineError noRoom) {
            // The state after the call then has no way to it, and shows as unclassified.
        }
    }

    private boolean isOutermost(Call entering) {
        for (int at = open.size() - 1; at >= 0; at--) {
            Call call = open.get(at);
            if (call.isConstructor && call.type.equals(entering.type) && !isConstructing(entering)) {
                // The constructor of its superclass has thrown.
                open.subList(at, open.size()).clear();
            } else if (call.object == null ? call.type.equals(entering.type) : call.object == entering.object) {
                return false;
            }
        }
        return true;
    }

    private static boolean isConstructing(Call entering) {
        int constructors = entering.isConstructor ? -1 : 0;
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            constructors += frame.getMethodName().equals("<init>") && frame.getClassName().equals(entering.type) ? 1 : 0;
        }
        return constructors > 0;
    }

    /** The shape of an object. It is 1, which no object has, if it cannot be read: another thread may be changing it. */
    private static long shapeOf(Object object, AtomicLong allowance) {
        DucatShape shape = new DucatShape(Collections.<String>emptySet(), false);
        try {
            long hash = shape.walk(object);
            return shape.hasMetText ? hash & ~HAS_NO_TEXT : hash;
        } catch (RuntimeException | LinkageError unreadable) {
            return 1;
        } finally {
            if (allowance.addAndGet(-shape.values) < 0 && allowance == ALLOWANCE) {
                giveUp();
            }
        }
    }

    /**
     * The arguments as text, one to a line. An object of a watched class is {@code #} and its shape, and what has no
     * expression is {@code ?}.
     */
    private static String written(Object[] arguments, Call call) {
        StringBuilder lines = new StringBuilder();
        for (Object value : arguments) {
            String text;
            try {
                text = value != null && value == call.object ? "this" : DucatLiterals.of(value);
            } catch (RuntimeException changing) {
                text = null;
            }
            String type = text == null ? value.getClass().getName() : null;
            lines.append(text != null ? text : roleOf(type) == UNWATCHED ? "?" + type : "#" + shapeOf(value, call.allowance)).append('\n');
        }
        return lines.toString();
    }

    private static int roleOf(String type) {
        Integer role = ROLES.get(type);
        if (role == null) {
            role = findRole(type);
            ROLES.put(type, role);
        }
        return role;
    }

    private static native int findRole(String type);

    private static native void publish(int method, String type, long before, long after, String arguments, String thrown);

    private static native void giveUp();
}
