package tracer;

import java.io.File;
import java.util.ArrayDeque;
import java.util.Deque;

/** For context scope: the project's part of the real call stack, outermost first, as in {@code shop.Cart.add:12}. */
final class Stacks {
    /** Null in the other scopes. */
    static File classesDirectory;

    private Stacks() {}

    static String here() {
        return outside(null);
    }

    /** Leaves out the constructors that are running on an object. None may create another object of its family. */
    static String outside(Object constructed) {
        if (classesDirectory == null) {
            return "";
        }
        Deque<String> frames = new ArrayDeque<>();
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            String method = frame.getMethodName();
            boolean isShown = new File(classesDirectory, frame.getClassName().replace('.', '/') + ".class").isFile()
                    && !method.startsWith("access$")
                    && !(frames.isEmpty() && method.equals("<init>") && isOfClass(constructed, frame.getClassName()));
            if (isShown) {
                frames.addFirst(frame.getClassName() + "." + method + ":" + frame.getLineNumber());
            }
            if (isShown && method.equals("<clinit>")) {
                break;
            }
        }
        return String.join(" ", frames);
    }

    private static boolean isOfClass(Object object, String name) {
        Class<?> type = object == null ? null : object.getClass();
        while (type != null && !type.getName().equals(name)) {
            type = type.getSuperclass();
        }
        return type != null;
    }
}
