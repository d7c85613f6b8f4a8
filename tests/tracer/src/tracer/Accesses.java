package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.InnerClassNode;
import org.objectweb.asm.tree.LocalVariableNode;

/**
 * Which instructions use and define variables. A local's cell is its slot: the JVM lets no load see a
 * store to an earlier tenant of the slot, so stores need no names. The fields' cells come after.
 */
final class Accesses {
    private static final String CAPTURED_PREFIX = "val$";

    private final ClassNode owner;
    private final Code code;
    private final Origins origins;
    private final Set<Integer> generatedLoads;
    private final Map<String, Integer> fieldCells = new HashMap<>();
    private final Map<Integer, Variable> uses = new HashMap<>();
    private final Map<Integer, Integer> definedCells = new HashMap<>();
    private final Map<Integer, FieldAccess> followed = new HashMap<>();

    /** {@code fields} is null in method scope. */
    Accesses(ClassNode owner, Code code, Origins origins, ProjectFields fields) {
        this.owner = owner;
        this.code = code;
        this.origins = origins;
        generatedLoads = TryWithResources.generatedLoads(code);
        generatedLoads.addAll(InstanceofPatterns.generatedLoads(owner, code));
        for (int position = 0; position < code.size(); position++) {
            if (origins.isReachable(position)) {
                FieldAccess access = fields == null ? null : fields.accessBy(code.at(position));
                if (access == null) {
                    classify(position);
                } else {
                    follow(position, access);
                }
            }
        }
    }

    /** Null if the instruction uses no variable. */
    Variable usedAt(int position) {
        return uses.get(position);
    }

    /** Null if the instruction defines nothing. */
    Integer cellDefinedAt(int position) {
        return definedCells.get(position);
    }

    /** Null unless the instruction touches a field whose definitions are in the {@link Heap}. */
    FieldAccess followedAt(int position) {
        return followed.get(position);
    }

    boolean isGeneratedLoad(int position) {
        return generatedLoads.contains(position);
    }

    int cellCount() {
        return code.method.maxLocals + fieldCells.size();
    }

    private void follow(int position, FieldAccess access) {
        followed.put(position, access);
        if (access.reads) {
            boolean isOwn = !access.isStatic && Origins.isThis(origins.operand(position, access.operands.length - 1));
            fieldCells.putIfAbsent("followed", cellCount());
            uses.put(position, new Variable(access.field + (isOwn ? " of this" : ""), fieldCells.get("followed")));
        }
    }

    private void classify(int position) {
        AbstractInsnNode instruction = code.at(position);
        int opcode = instruction.getOpcode();
        if (ILOAD <= opcode && opcode <= ALOAD && !isGeneratedLoad(position)) {
            uses.put(position, local(code.slot(position), position));
        } else if (ISTORE <= opcode && opcode <= ASTORE) {
            definedCells.put(position, code.slot(position));
        } else if (opcode == IINC) {
            int slot = ((IincInsnNode) instruction).var;
            uses.put(position, local(slot, position));
            definedCells.put(position, slot);
        } else if (opcode == GETFIELD || opcode == GETSTATIC) {
            uses.put(position, field(position));
        } else if (opcode == PUTFIELD || opcode == PUTSTATIC) {
            Variable field = field(position);
            definedCells.put(position, field == null ? null : field.cell);
        }
    }

    private Variable local(int slot, int position) {
        LocalVariableNode local = code.namedLocal(slot, position);
        if (local == null || local.name.equals("this") || local.name.startsWith("this$")) {
            return null;
        }
        return new Variable(withoutCapturedPrefix(local.name), slot);
    }

    private Variable field(int position) {
        FieldInsnNode access = (FieldInsnNode) code.at(position);
        FieldNode declared = declaration(access);
        String name;
        if (access.getOpcode() == GETSTATIC || access.getOpcode() == PUTSTATIC) {
            name = staticFieldName(declared);
        } else {
            int receiverDepth = access.getOpcode() == PUTFIELD ? 1 : 0;
            name = Origins.isThis(origins.operand(position, receiverDepth)) ? ownFieldName(access, declared) : null;
        }
        if (name == null) {
            return null;
        }
        // `super.f` and `this.f` are one field, unless this class declares an `f` of its own.
        String identity = (declared == null ? "inherited " : "declared ") + access.name;
        fieldCells.putIfAbsent(identity, cellCount());
        return new Variable(name, fieldCells.get(identity));
    }

    private String staticFieldName(FieldNode declared) {
        if (declared == null || (declared.access & (ACC_FINAL | ACC_SYNTHETIC)) != 0) {
            return null;
        }
        return simpleClassName() + "." + declared.name;
    }

    private static String ownFieldName(FieldInsnNode access, FieldNode declared) {
        if (declared == null || (declared.access & ACC_SYNTHETIC) == 0) {
            return "this." + access.name;
        }
        return access.name.startsWith(CAPTURED_PREFIX) ? withoutCapturedPrefix(access.name) : null;
    }

    /** Null unless the method's own class declares the field. */
    private FieldNode declaration(FieldInsnNode access) {
        if (access.owner.equals(owner.name)) {
            for (FieldNode field : owner.fields) {
                if (field.name.equals(access.name) && field.desc.equals(access.desc)) {
                    return field;
                }
            }
        }
        return null;
    }

    private String simpleClassName() {
        for (InnerClassNode inner : owner.innerClasses) {
            if (inner.name.equals(owner.name) && inner.innerName != null) {
                return inner.innerName;
            }
        }
        return owner.name.substring(owner.name.lastIndexOf('/') + 1);
    }

    private static String withoutCapturedPrefix(String name) {
        return name.startsWith(CAPTURED_PREFIX) ? name.substring(CAPTURED_PREFIX.length()) : name;
    }
}
