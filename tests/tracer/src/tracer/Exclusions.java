package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.util.List;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** The methods that are not traced, because they hold nothing that a programmer wrote. */
final class Exclusions {
    private Exclusions() {}

    static boolean excludes(ClassNode owner, MethodNode method) {
        return method.instructions.size() == 0
                || (owner.access & ACC_SYNTHETIC) != 0
                || (method.access & (ACC_SYNTHETIC | ACC_BRIDGE)) != 0 && !method.name.startsWith("lambda$")
                || saysGenerated(owner.visibleAnnotations)
                || saysGenerated(owner.invisibleAnnotations)
                || saysGenerated(method.visibleAnnotations)
                || saysGenerated(method.invisibleAnnotations)
                || isEnumSupport(owner, method)
                || isRecordSupport(owner, method)
                || isEmptyPrivateConstructor(method);
    }

    private static boolean saysGenerated(List<AnnotationNode> annotations) {
        if (annotations != null) {
            for (AnnotationNode annotation : annotations) {
                int qualifierEnd = Math.max(annotation.desc.lastIndexOf('/'), annotation.desc.lastIndexOf('$'));
                if (annotation.desc.substring(qualifierEnd + 1).contains("Generated")) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean isEnumSupport(ClassNode owner, MethodNode method) {
        if ((owner.access & ACC_ENUM) == 0) {
            return false;
        }
        String signature = method.name + method.desc;
        return signature.equals("values()[L" + owner.name + ";")
                || signature.equals("valueOf(Ljava/lang/String;)L" + owner.name + ";")
                || signature.equals("<init>(Ljava/lang/String;I)V")
                        && new Code(method).matches(0, ALOAD, ALOAD, ILOAD, INVOKESPECIAL, RETURN);
    }

    private static boolean isRecordSupport(ClassNode owner, MethodNode method) {
        if (!"java/lang/Record".equals(owner.superName)) {
            return false;
        }
        Code code = new Code(method);
        boolean isPlainAccessor = method.desc.startsWith("()")
                && code.matches(0, ALOAD, GETFIELD, Type.getReturnType(method.desc).getOpcode(IRETURN))
                && ((FieldInsnNode) code.at(1)).name.equals(method.name);
        return isPlainAccessor || code.bootstrapsWith(code.size() - 2, "java/lang/runtime/ObjectMethods");
    }

    private static boolean isEmptyPrivateConstructor(MethodNode method) {
        return (method.access & ACC_PRIVATE) != 0
                && (method.name + method.desc).equals("<init>()V")
                && new Code(method).matches(0, ALOAD, INVOKESPECIAL, RETURN);
    }
}
