package tracer;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/** Carries the definitions of arguments from a call to the method that it enters. */
public final class Call {
    private static final ThreadLocal<Call> PENDING = new ThreadLocal<>();

    /** Below this class, {@link Invocation} and the callee. */
    private static final int CALLER_DEPTH = 3;

    private final String caller;
    private final String callee;
    private final Map<Integer, String> definitionsBySlot = new HashMap<>();

    private Call(String caller, String callee) {
        this.caller = caller;
        this.callee = callee;
    }

    public static void begin(String caller, String callee) {
        PENDING.set(new Call(caller, callee));
    }

    static void addArgument(int parameterSlot, String definition) {
        PENDING.get().definitionsBySlot.put(parameterSlot, definition);
    }

    static Map<Integer, String> argumentsOf(String enteredMethod) {
        Call call = PENDING.get();
        if (call == null) {
            return Collections.emptyMap();
        }
        PENDING.set(null);
        if (!call.callee.equals(enteredMethod) || call.definitionsBySlot.isEmpty()) {
            return Collections.emptyMap();
        }
        // An untraced override may have come between, or the call may have failed on a null receiver.
        StackTraceElement[] stack = new Throwable().getStackTrace();
        boolean isDirect = stack.length > CALLER_DEPTH
                && call.caller.equals(stack[CALLER_DEPTH].getClassName() + "." + stack[CALLER_DEPTH].getMethodName());
        return isDirect ? call.definitionsBySlot : Collections.emptyMap();
    }
}
