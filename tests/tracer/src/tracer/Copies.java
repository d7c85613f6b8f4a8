package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.util.regex.Pattern;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** The instructions, other than loads and stores, whose result is or may be one of their operands. */
final class Copies {
    private static final Pattern BOXING = Pattern.compile(
            "java/lang/(Boolean|Byte|Character|Short|Integer|Long|Float|Double|Number)"
                    + "\\.(valueOf\\(.\\)|[a-z]+Value\\(\\)).*");
    private static final Pattern WITH_DEFAULT = Pattern.compile(
            "java/util/Optional\\w*\\.orElse\\(.*|java/util/.*\\.getOrDefault\\(.*"
                    + "|java/\\w+/(System|Properties)\\.getProperty\\(.*;.*;\\).*"
                    + "|java/util/Objects\\.toString\\(.*;.*;\\).*");

    private Copies() {}

    static boolean isConversion(AbstractInsnNode instruction) {
        int opcode = instruction.getOpcode();
        return opcode == CHECKCAST || I2L <= opcode && opcode <= I2S || BOXING.matcher(callee(instruction)).matches();
    }

    /** Its result is its last operand, or else its first or a value of its own. */
    static boolean hasDefault(AbstractInsnNode instruction) {
        return prefersFirst(instruction) || WITH_DEFAULT.matcher(callee(instruction)).matches();
    }

    static boolean prefersFirst(AbstractInsnNode instruction) {
        return callee(instruction).startsWith("java/util/Objects.requireNonNullElse(");
    }

    private static String callee(AbstractInsnNode instruction) {
        if (!(instruction instanceof MethodInsnNode)) {
            return "";
        }
        MethodInsnNode call = (MethodInsnNode) instruction;
        return call.owner + "." + call.name + call.desc;
    }
}
