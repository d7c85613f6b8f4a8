package tracer;

import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** The text of one method's records. */
final class Records {
    /** Stands for the definition in a record, which is known only at run time. */
    static final String DEFINITION_PLACEHOLDER = "\0";

    private final String classAndMethod;

    Records(ClassNode owner, MethodNode method) {
        classAndMethod = owner.name.replace('/', '.') + "\t" + method.name + method.desc;
    }

    static String defaultValue(String className, String initialiser) {
        return className + "\t" + initialiser + "\tdefault";
    }

    String definition(int line) {
        return classAndMethod + "\t" + line;
    }

    String entry() {
        return classAndMethod + "\tentry";
    }

    String pairTemplate(Variable variable, int useLine, String kind) {
        return "pair\t" + use(variable, useLine) + "\t" + kind;
    }

    /** Lacks the offset of the target too. */
    String edgeTemplate(Variable variable, int useLine, int jumpOffset) {
        return "edge\t" + use(variable, useLine) + "\t" + jumpOffset;
    }

    String line(int line) {
        return "line\t" + classAndMethod + "\t" + line;
    }

    String skipped() {
        return "skipped\t" + classAndMethod;
    }

    private String use(Variable variable, int line) {
        return String.join("\t", variable.name, DEFINITION_PLACEHOLDER, classAndMethod, String.valueOf(line));
    }
}
