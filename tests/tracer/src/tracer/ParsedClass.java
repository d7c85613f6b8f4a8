package tracer;

import static org.objectweb.asm.Opcodes.ASM9;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** A class, with the offsets that its instructions had in the file. */
final class ParsedClass extends ClassNode {
    private final Map<MethodNode, List<Integer>> offsets = new HashMap<>();

    ParsedClass(byte[] bytes) {
        super(ASM9);
        ClassReader reader = new ClassReader(bytes) {
            @Override
            protected void readBytecodeInstructionOffset(int offset) {
                offsets.computeIfAbsent(methods.get(methods.size() - 1), unused -> new ArrayList<>()).add(offset);
            }
        };
        reader.accept(this, ClassReader.EXPAND_FRAMES);
    }

    int offset(Code code, int position) {
        return offsets.get(code.method).get(position);
    }
}
