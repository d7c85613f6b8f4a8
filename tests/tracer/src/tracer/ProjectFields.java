package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Tells which instructions touch a field that class scope follows. It reads class files, and loads no class. */
final class ProjectFields {
    private static final Type OBJECT = Type.getObjectType("java/lang/Object");
    private static final Map<String, ClassNode> CLASSES = new ConcurrentHashMap<>();

    private final File classesDirectory;
    private final ClassLoader loader;

    ProjectFields(File classesDirectory, ClassLoader loader) {
        this.classesDirectory = classesDirectory;
        this.loader = loader;
    }

    static boolean isAccessor(MethodNode method) {
        return (method.access & ACC_SYNTHETIC) != 0 && method.name.matches("access\\$\\d+");
    }

    /** Null if the instruction touches no such field. */
    FieldAccess accessBy(AbstractInsnNode instruction) {
        if (instruction instanceof FieldInsnNode) {
            return direct((FieldInsnNode) instruction);
        }
        if (instruction.getOpcode() == INVOKESTATIC && ((MethodInsnNode) instruction).name.startsWith("access$")) {
            return throughAccessor((MethodInsnNode) instruction);
        }
        return null;
    }

    private FieldAccess direct(FieldInsnNode access) {
        ClassNode owner = declaringClass(access.owner, access);
        if (owner == null || !new File(classesDirectory, owner.name + ".class").isFile()) {
            return null;
        }
        FieldNode field = declaration(owner, access);
        boolean isStatic = (field.access & ACC_STATIC) != 0;
        if (isStatic && (field.access & ACC_FINAL) != 0 || (field.access & ACC_SYNTHETIC) != 0) {
            return null;
        }
        String name = owner.name.replace('/', '.') + "." + field.name;
        boolean writes = access.getOpcode() == PUTFIELD || access.getOpcode() == PUTSTATIC;
        Type[] operands = writes ? new Type[] {OBJECT, Type.getType(field.desc)} : new Type[] {OBJECT};
        return new FieldAccess(name, isStatic, !writes, writes, operands);
    }

    private FieldAccess throughAccessor(MethodInsnNode call) {
        List<FieldAccess> accesses = new ArrayList<>();
        for (MethodNode method : read(call.owner).methods) {
            if (isAccessor(method) && method.name.equals(call.name) && method.desc.equals(call.desc)) {
                for (AbstractInsnNode instruction : method.instructions) {
                    accesses.add(accessBy(instruction));
                }
            }
        }
        accesses.removeIf(access -> access == null);
        if (accesses.isEmpty()) {
            return null;
        }
        FieldAccess first = accesses.get(0);
        boolean writes = accesses.get(accesses.size() - 1).writes;
        return new FieldAccess(first.field, first.isStatic, first.reads, writes, Type.getArgumentTypes(call.desc));
    }

    /** Searches as the JVM does: the class, its interfaces, its superclass. */
    private ClassNode declaringClass(String name, FieldInsnNode access) {
        if (name == null || name.startsWith("java/")) {
            return null;
        }
        ClassNode type = read(name);
        if (declaration(type, access) != null) {
            return type;
        }
        for (String implemented : type.interfaces) {
            ClassNode found = declaringClass(implemented, access);
            if (found != null) {
                return found;
            }
        }
        return declaringClass(type.superName, access);
    }

    private static FieldNode declaration(ClassNode type, FieldInsnNode access) {
        for (FieldNode field : type.fields) {
            if (field.name.equals(access.name) && field.desc.equals(access.desc)) {
                return field;
            }
        }
        return null;
    }

    /** A class that has no file is empty. */
    private ClassNode read(String name) {
        if (!CLASSES.containsKey(name)) {
            ClassNode type = new ClassNode();
            try (InputStream file = loader.getResourceAsStream(name + ".class")) {
                if (file == null) {
                    return type;
                }
                new ClassReader(file).accept(type, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            CLASSES.put(name, type);
        }
        return CLASSES.get(name);
    }
}
