package java.lang;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** What counts as the state of one class's objects. Being in {@code java.lang}, it may read every field. */
final class DucatStateModel {
    /** The ways to read an object: not at all, by its text, by its elements, or by its fields. */
    static final int OPAQUE = 0, VALUE = 1, ARRAY = 2, ORDERED = 3, UNORDERED = 4, FIELDS = 5;

    /** Reading these takes no lock and runs no code of the program's. */
    private static final String ORDERED_CLASSES =
        " ArrayList Arrays$ArrayList LinkedList ArrayDeque PriorityQueue LinkedHashSet TreeSet LinkedHashMap TreeMap"
            + " concurrent.CopyOnWriteArrayList concurrent.ConcurrentLinkedQueue ";
    private static final String UNORDERED_CLASSES = " HashSet HashMap IdentityHashMap concurrent.ConcurrentHashMap ";

    /** The JDK's counters and caches, which say nothing of what an object holds. */
    private static final String BOOKKEEPING =
        " modCount expectedModCount keySet entrySet values toStringCache backtrace stackTrace depth ";

    private static final String LAMBDA = "$$Lambda";

    private static final Class<?>[] VALUES = {
        Boolean.class, Character.class, Number.class, String.class, StringBuilder.class, Class.class, java.io.File.class,
        java.net.URI.class, java.nio.charset.Charset.class, java.nio.file.Path.class, java.util.Locale.class,
        java.util.UUID.class, java.util.regex.Pattern.class,
    };

    /** What leads to the whole JVM, by the start of its name or of a superclass's. */
    private static final String[] MACHINERY = {
        "java.lang.ClassLoader", "java.lang.Thread", "java.lang.Module", "java.lang.ref.", "java.lang.reflect.",
        "java.lang.invoke.", "java.io.PrintStream", "java.security.Provider", "java.util.logging.", "jdk.internal.",
        "org.slf4j.", "ch.qos.logback.", "org.apache.log4j.", "org.apache.logging.", "org.apache.commons.logging.",
    };

    private static final ClassValue<DucatStateModel> KNOWN = new ClassValue<DucatStateModel>() {
        @Override
        protected DucatStateModel computeValue(Class<?> type) {
            return new DucatStateModel(type);
        }
    };

    final int kind;
    /** It is equal in every JVM. */
    final long nameHash;
    final Field[] fields;
    /** The name of each field, as in {@code shop.Cart.total}, or null for one that the JDK declares. */
    final String[] names;

    private DucatStateModel(Class<?> type) {
        kind = kindOf(type);
        nameHash = DucatShape.hash(type.getName().contains(LAMBDA) ? wordsOf(type) : type.getName());
        fields = kind == FIELDS ? fieldsOf(type) : new Field[0];
        names = new String[fields.length];
        for (int at = 0; at < fields.length; at++) {
            Class<?> owner = fields[at].getDeclaringClass();
            names[at] = isJdk(owner) ? null : owner.getName() + "." + fields[at].getName();
        }
    }

    static DucatStateModel of(Object object) {
        return KNOWN.get(object.getClass());
    }

    /** A lambda's name differs between JVMs. The other names in its constant pool tell which method it calls. */
    private static String wordsOf(Class<?> lambda) {
        StringBuilder words = new StringBuilder(lambda.getName().substring(0, lambda.getName().indexOf(LAMBDA)));
        try {
            Object pool = Class.class.getDeclaredMethod("getConstantPool").invoke(lambda);
            for (int at = (Integer) pool.getClass().getMethod("getSize").invoke(pool) - 1; at > 0; at--) {
                try {
                    String word = (String) pool.getClass().getMethod("getUTF8At", int.class).invoke(pool, at);
                    words.append(word.contains(LAMBDA) ? "" : word);
                } catch (InvocationTargetException otherConstant) {
                    // Only names count.
                }
            }
        } catch (ReflectiveOperationException notHotSpot) {
            // The lambdas of one class then differ only in what they capture.
        }
        return words.toString();
    }

    private static boolean isJdk(Class<?> type) {
        return type.getClassLoader() == null || type.getName().startsWith("java.");
    }

    private static int kindOf(Class<?> type) {
        String name = type.getName();
        if (type.isArray()) {
            return ARRAY;
        }
        if (Enum.class.isAssignableFrom(type) || name.startsWith("java.time.") && !name.startsWith("java.time.zone.")) {
            return VALUE;
        }
        for (Class<?> value : VALUES) {
            if (isJdk(type) && value.isAssignableFrom(type)) {
                return VALUE;
            }
        }
        String inUtil = name.startsWith("java.util.") ? " " + name.substring("java.util.".length()) + " " : "?";
        if (ORDERED_CLASSES.contains(inUtil)) {
            return ORDERED;
        }
        return UNORDERED_CLASSES.contains(inUtil) ? UNORDERED : isMachinery(type) ? OPAQUE : FIELDS;
    }

    private static boolean isMachinery(Class<?> type) {
        for (String start : MACHINERY) {
            if (type.getName().startsWith(start)) {
                return true;
            }
        }
        return isJdk(type) && type.getSuperclass() != null && isMachinery(type.getSuperclass());
    }

    /** A superclass's come first. Reflection promises no order, so each class's are sorted. */
    private static Field[] fieldsOf(Class<?> type) {
        List<Field> all = new ArrayList<>();
        for (Class<?> owner = type; owner != null && !isMachinery(owner); owner = owner.getSuperclass()) {
            TreeMap<String, Field> own = new TreeMap<>();
            for (Field field : owner.getDeclaredFields()) {
                boolean isBookkeeping = isJdk(owner) && BOOKKEEPING.contains(" " + field.getName() + " ");
                if (!Modifier.isStatic(field.getModifiers()) && !isBookkeeping) {
                    field.setAccessible(true);
                    own.put(field.getName(), field);
                }
            }
            all.addAll(0, own.values());
        }
        return all.toArray(new Field[0]);
    }

    static Object read(Field field, Object object) {
        try {
            return field.get(object);
        } catch (IllegalAccessException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** Whether a value is text or bytes, as a path or a key is, and not a quantity or the name of something in the code. */
    static boolean isText(Object value) {
        if (value instanceof Number) {
            return value instanceof Byte || value instanceof java.math.BigInteger && ((java.math.BigInteger) value).bitLength() > Long.SIZE;
        }
        return !(value instanceof Boolean || value instanceof Enum || value instanceof Class || value instanceof java.util.Locale
            || value instanceof java.nio.charset.Charset || value.getClass().getName().startsWith("java.time."));
    }

    /** The text of an object whose kind is {@link #VALUE}. */
    static String text(Object value) {
        return value instanceof Enum ? ((Enum<?>) value).name() : value.toString();
    }
}
