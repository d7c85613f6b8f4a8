package java.lang;

import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;

/**
 * The shadows that one class declares, for reflection and clones to erase. It holds the class weakly, and is found
 * by the class's name: giving a class an identity hash would change the hashes of the program's objects.
 */
final class DucatShadows extends WeakReference<Class<?>> {
    /** A race or a collision only makes one anew. */
    private static final DucatShadows[] RECENT = new DucatShadows[4096];

    /** The number that stands for reflection among a field's writers. */
    private static final byte REFLECTION = 2;

    /** Follows a field's name in that of the int in which flow scope keeps the tag of its value. */
    private static final String TAG = "$tag";

    private final String[] names;
    private final long[] offsets;
    private final boolean[] areStatic;

    /** The index of context scope's shadow for the creation, which is the last and an int. -1 if there is none. */
    private final int creation;

    private DucatShadows(Class<?> type, Field[] shadows) {
        super(type);
        names = new String[shadows.length];
        offsets = new long[shadows.length];
        areStatic = new boolean[shadows.length];
        int last = shadows.length - 1;
        creation = last >= 0 && shadows[last].getType() == int.class ? last : -1;
        for (int index = 0; index < shadows.length; index++) {
            String name = shadows[index].getName();
            names[index] = name.substring(0, name.length() - DucatFields.SUFFIX.length());
            offsets[index] = DucatFields.offsetOf(shadows[index]);
            areStatic[index] = Modifier.isStatic(shadows[index].getModifiers());
        }
    }

    static void link() {
        DucatFields.overridesClone(Object.class);
        of(DucatShadows.class);
    }

    /** Unlike reflection, this loads none of the types of the class's fields. */
    private static native Field[] shadowsOf(Class<?> type);

    static DucatShadows of(Class<?> type) {
        int slot = type.getName().hashCode() & RECENT.length - 1;
        DucatShadows known = RECENT[slot];
        if (known == null || known.get() != type) {
            Field[] shadows = shadowsOf(type);
            known = new DucatShadows(type, shadows == null ? new Field[0] : shadows);
            RECENT[slot] = known;
        }
        return known;
    }

    void erase(String field, Object owner) {
        for (int index = 0; index < names.length; index++) {
            if (names[index].equals(field) && offsets[index] > 0) {
                DucatFields.UNSAFE.putByte(owner, offsets[index], REFLECTION);
            } else if (isTag(index) && names[index].length() == field.length() + TAG.length() && names[index].startsWith(field)) {
                DucatFields.UNSAFE.putInt(owner, offsets[index], 0);
            }
        }
    }

    private boolean isTag(int index) {
        return names[index].endsWith(TAG) && offsets[index] > 0;
    }

    /** For a clone, which is created now. */
    void eraseAll(Object owner) {
        for (int index = 0; index < names.length; index++) {
            if (index == creation) {
                DucatFields.UNSAFE.putInt(owner, offsets[index], DucatThread.creation(DucatThread.current()));
            } else if (!areStatic[index] && isTag(index)) {
                DucatFields.UNSAFE.putInt(owner, offsets[index], 0);
            } else if (!areStatic[index]) {
                DucatFields.UNSAFE.putByte(owner, offsets[index], (byte) 0);
            }
        }
    }
}
