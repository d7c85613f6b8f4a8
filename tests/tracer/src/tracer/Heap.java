package tracer;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;

/**
 * The last write of each field of each object. A field is named {@code shop.Cart.total}. Objects are never
 * forgotten, and the fields of all classes are those of the one object {@link #STATICS}.
 */
public final class Heap {
    public static final Object STATICS = new Object();

    private static final Map<Object, Heap> OBJECTS = new IdentityHashMap<>();

    /** Null for a field that untraced code wrote last. */
    private final Map<String, String> lastWrites = new HashMap<>();

    /** The classes of which a constructor has run on this object. */
    private final Set<String> constructedAs = new HashSet<>();

    /** The stacks of context scope. */
    private final Map<String, String> writeStacks = new HashMap<>();

    /** For flow scope, the shadows of the values that it follows through fields. */
    private final Map<String, FlowValue> values = new HashMap<>();

    private String creation = "";

    private Heap() {}

    public static synchronized void cloned(Object copy) {
        of(copy).creation = Stacks.here();
    }

    public static synchronized void constructed(Object object, String className) {
        if (of(object).constructedAs.isEmpty()) {
            of(object).creation = Stacks.outside(object);
        }
        of(object).constructedAs.add(className);
    }

    public static synchronized void written(Object object, String field, String definition) {
        of(object).lastWrites.put(field, definition);
        of(object).values.remove(field);
        of(object).writeStacks.put(field, definition == null ? null : Stacks.here());
    }

    /** Comes after {@link #written}. */
    static synchronized void store(Object object, String field, FlowValue value) {
        of(object).values.put(field, value);
    }

    static synchronized FlowValue load(Object object, String field) {
        return of(object).values.get(field);
    }

    public static void writtenByReflection(Field field, Object object) {
        String name = field.getDeclaringClass().getName() + "." + field.getName();
        written(Modifier.isStatic(field.getModifiers()) ? STATICS : object, name, null);
    }

    /** Null if the field has no definition, or if the read is about to fail. */
    static synchronized String definitionOf(Object object, String field) {
        if (object == null) {
            return null;
        }
        String write = of(object).writeStacks.get(field);
        if (Stacks.classesDirectory != null && write != null && object != STATICS) {
            RecordLog.writeOnce(String.join("\t", "context", field, of(object).creation, write, Stacks.here()));
        }
        if (of(object).lastWrites.containsKey(field)) {
            return of(object).lastWrites.get(field);
        }
        String owner = field.substring(0, field.lastIndexOf('.'));
        if (object == STATICS) {
            return Records.defaultValue(owner, "<clinit>");
        }
        boolean isConstructed = of(object).constructedAs.contains(owner) || waitsForSuperclass(object, owner);
        return isConstructed ? Records.defaultValue(owner, "<init>") : null;
    }

    /** A constructor cannot show its object to anyone before {@code super(...)} returns, so the stack must tell. */
    private static boolean waitsForSuperclass(Object object, String owner) {
        Class<?> type = object.getClass();
        while (!type.getName().equals(owner)) {
            type = type.getSuperclass();
        }
        StackTraceElement[] stack = new Throwable().getStackTrace();
        for (int depth = 1; depth < stack.length; depth++) {
            if (constructs(stack[depth], type) && constructs(stack[depth - 1], type.getSuperclass())) {
                return true;
            }
        }
        return false;
    }

    private static boolean constructs(StackTraceElement frame, Class<?> type) {
        return frame.getMethodName().equals("<init>") && frame.getClassName().equals(type.getName());
    }

    private static Heap of(Object object) {
        if (!OBJECTS.containsKey(object)) {
            OBJECTS.put(object, new Heap());
        }
        return OBJECTS.get(object);
    }
}
