package java.lang;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.ForceInline;

/**
 * Reaches the shadows of fields for code that cannot name them, and hides them from the program.
 *
 * <p>A <i>place</i> is a shadow's offset, then 4 bits for how many superclasses up a static one is, and then 8
 * for a writer's number. It refers to no class, and so keeps none alive.
 */
public final class DucatFields {
    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    static final String SUFFIX = "$ducat";

    /** The place of a field that has no shadow. */
    static final int NOWHERE = -1;

    private DucatFields() {}

    /** Links the native methods now, since linking runs Java code that a probe must not set off. */
    static void link() {
        findShadow(null, 0, null);
        DucatShadows.link();
    }

    /** Gives the writer's number, or a negative one if it cannot tell yet. */
    private static native int findShadow(Class<?> owner, int site, Field[] shadow);

    /** 0 if it must be asked again. */
    static int placeOf(Class<?> owner, int site) {
        Field[] found = new Field[1];
        int number = findShadow(owner, site, found);
        if (number < 0) {
            return 0;
        }
        Field shadow = found[0];
        long offset = shadow == null ? NOWHERE : offsetOf(shadow);
        int steps = 0;
        if (offset > 0 && Modifier.isStatic(shadow.getModifiers())) {
            for (; owner != shadow.getDeclaringClass(); owner = owner.getSuperclass()) {
                steps++;
            }
        }
        return offset <= 0 || offset >= 1 << 19 || steps > 15 ? NOWHERE : (int) offset << 12 | steps << 8 | number;
    }

    /** The offset of a shadow in its object. A static one is within its class, as HotSpot has it. */
    static long offsetOf(Field shadow) {
        if (!Modifier.isStatic(shadow.getModifiers())) {
            return UNSAFE.objectFieldOffset(shadow);
        }
        return UNSAFE.staticFieldBase(shadow) == shadow.getDeclaringClass() ? UNSAFE.staticFieldOffset(shadow) : NOWHERE;
    }

    @ForceInline @java.lang.invoke.ForceInline
    static int read(Object owner, int place) {
        return place > 0 ? UNSAFE.getByte(owner, (long) (place >>> 12)) : 0;
    }

    @ForceInline @java.lang.invoke.ForceInline
    static void write(Object owner, int place) {
        if (place > 0) {
            UNSAFE.putByte(owner, (long) (place >>> 12), (byte) place);
        }
    }

    @ForceInline @java.lang.invoke.ForceInline
    static Class<?> declaring(Class<?> owner, int place) {
        for (int steps = place > 0 ? place >>> 8 & 15 : 0; steps > 0; steps--) {
            owner = owner.getSuperclass();
        }
        return owner;
    }

    /** The setters of {@code Field} call this as they return. */
    public static void written(Field field, Object owner) {
        Class<?> declaring = field.getDeclaringClass();
        if (declaring.getClassLoader() != null) {
            DucatShadows.of(declaring).erase(field.getName(), Modifier.isStatic(field.getModifiers()) ? declaring : owner);
        }
    }

    public static void cloned(Object copy) {
        for (Class<?> type = copy.getClass(); type != null && type.getClassLoader() != null; type = type.getSuperclass()) {
            DucatShadows.of(type).eraseAll(copy);
        }
    }

    /** An override has already made its own call of {@code Object.clone}, and may have written fields since. */
    public static void clonedUnlessOverridden(Object copy) {
        if (copy != null && copy.getClass().getClassLoader() != null && !overridesClone(copy.getClass())) {
            cloned(copy);
        }
    }

    static native boolean overridesClone(Class<?> type);

    /** Reflection passes each class's fields through this. */
    public static Field[] withoutShadows(Field[] fields) {
        Field[] visible = new Field[fields.length];
        int count = 0;
        for (Field field : fields) {
            if (!field.isSynthetic() || !field.getName().endsWith(SUFFIX)) {
                visible[count++] = field;
            }
        }
        return count == fields.length ? fields : Arrays.copyOf(visible, count);
    }
}
