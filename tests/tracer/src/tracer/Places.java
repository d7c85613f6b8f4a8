package tracer;

import static org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/**
 * Names the instructions of a class. javac repeats {@code finally} blocks and field initialisers, and a report may give any
 * of the copies, so a name lists them all. Copies are known by their line and the opcodes that lead up to them on it.
 */
final class Places {
    private final ParsedClass owner;
    private final Map<MethodNode, Code> codes = new HashMap<>();
    private final Map<Code, List<List<Place>>> copiesByPosition = new HashMap<>();

    private static final class Place {
        final Code code;
        final int position;

        Place(Code code, int position) {
            this.code = code;
            this.position = position;
        }
    }

    /** Must see the class before it has probes. */
    Places(ParsedClass owner) {
        this.owner = owner;
        Map<String, List<Place>> copiesByKey = new HashMap<>();
        for (MethodNode method : owner.methods) {
            Code code = new Code(method);
            codes.put(method, code);
            copiesByPosition.put(code, new ArrayList<>());
            boolean isConstructor = method.name.equals("<init>");
            String key = "";
            for (int position = 0; position < code.size(); position++) {
                if (position == 0 || code.line(position) != code.line(position - 1) || startsFinally(code, position - 1)) {
                    key = method.name + (isConstructor ? "" : method.desc) + code.line(position);
                }
                key += (char) code.at(position).getOpcode();
                boolean mayBeCopy = isConstructor || hasFinally(method);
                List<Place> copies =
                        mayBeCopy ? copiesByKey.computeIfAbsent(key, unused -> new ArrayList<>()) : new ArrayList<>();
                copies.add(new Place(code, position));
                copiesByPosition.get(code).add(copies);
            }
        }
    }

    private static boolean hasFinally(MethodNode method) {
        return method.tryCatchBlocks.stream().anyMatch(range -> range.type == null);
    }

    private static boolean startsFinally(Code code, int position) {
        for (TryCatchBlockNode range : code.method.tryCatchBlocks) {
            if (range.type == null && code.positionOf(range.handler) == position) {
                return code.matches(position, ASTORE);
            }
        }
        return false;
    }

    Code code(MethodNode method) {
        return codes.get(method);
    }

    String entry(Code code, int slot) {
        return method(code) + "@" + (code.namedLocal(slot, 0) == null ? slot : code.namedLocal(slot, 0).name);
    }

    String instruction(Code code, int position) {
        StringJoiner names = new StringJoiner(" ");
        for (Place copy : copiesByPosition.get(code).get(position)) {
            names.add(name(copy.code, copy.position));
        }
        return names.toString();
    }

    /** A use, together with the arm that its jump took. */
    String outcome(Code code, int use, int jump, int arm) {
        StringJoiner names = new StringJoiner(" ");
        for (Place copy : copiesByPosition.get(code).get(use)) {
            int copyOfJump = copy.position + jump - use;
            if (copy.code.matches(copyOfJump, code.at(jump).getOpcode())) {
                int target = BasicBlocks.arms(copy.code, copyOfJump).get(arm);
                names.add(name(copy.code, copy.position) + ">" + owner.offset(copy.code, target));
            }
        }
        return names.toString();
    }

    private String name(Code code, int position) {
        return method(code) + "@" + owner.offset(code, position);
    }

    private String method(Code code) {
        return owner.name.replace('/', '.') + "." + code.method.name + code.method.desc;
    }
}
