package tracer;

import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** The text of one method's records. */
final class Records {
    /** Stands for the definition in a pair record, which is known only at run time. */
    static final String DEFINITION_PLACEHOLDER = "\0";

    private final String classAndMethod;

    Records(ClassNode owner, MethodNode method) {
        classAndMethod = owner.name.replace('/', '.') + "\t" + method.name + method.desc;
    }

    String pairTemplate(Variable variable, int useLine, String kind) {
        return String.join(
                "\t", "pair", classAndMethod, variable.name, DEFINITION_PLACEHOLDER, String.valueOf(useLine), kind);
    }

    String line(int line) {
        return "line\t" + classAndMethod + "\t" + line;
    }

    String skipped() {
        return "skipped\t" + classAndMethod;
    }
}
