package jdk.internal.misc;

import java.lang.reflect.Field;

/** Stands in for the JDK's own class, which javac does not show. It does not ship. */
public abstract class Unsafe {
    private Unsafe() {}

    public static native Unsafe getUnsafe();

    public abstract long objectFieldOffset(Field field);

    public abstract long staticFieldOffset(Field field);

    public abstract Object staticFieldBase(Field field);

    public abstract byte getByte(Object owner, long offset);

    public abstract void putByte(Object owner, long offset, byte value);

    public abstract long getLong(Object owner, long offset);

    public abstract long allocateMemory(long bytes);

    public abstract void setMemory(long address, long bytes, byte value);

    public abstract long getLong(long address);

    public abstract void putLong(long address, long value);

    public abstract int getInt(Object owner, long offset);

    public abstract void putInt(Object owner, long offset, int value);
}
