package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * Finds the second load of {@code x} in {@code x instanceof T t}. A written test and cast compile to the
 * same instructions, so only the class version and the line tell the two apart.
 */
final class InstanceofPatterns {
    private InstanceofPatterns() {}

    static Set<Integer> generatedLoads(ClassNode owner, Code code) {
        Set<Integer> loads = new HashSet<>();
        int majorVersion = owner.version & 0xFFFF;
        if (majorVersion < V14) {
            return loads;
        }
        for (int first = 0; first < code.size(); first++) {
            int second = first + 3;
            if (code.matches(first, ALOAD, INSTANCEOF, IFEQ, ALOAD)
                    && code.slot(first) == code.slot(second)
                    && code.line(first + 1) == code.line(second)
                    && binds(code, second + 1, ((TypeInsnNode) code.at(first + 1)).desc)) {
                loads.add(second);
            }
        }
        return loads;
    }

    private static boolean binds(Code code, int position, String testedType) {
        if (code.matches(position, CHECKCAST, ASTORE)) {
            return ((TypeInsnNode) code.at(position)).desc.equals(testedType);
        }
        if (!code.matches(position, ASTORE)) {
            return false;
        }
        // There is no cast when the variable already has the tested type.
        LocalVariableNode binding = code.namedLocal(code.slot(position), position + 1);
        return binding == null || binding.desc.equals(Type.getObjectType(testedType).getDescriptor());
    }
}
