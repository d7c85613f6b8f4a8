package generator;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** What code at one place may read, call and jump to. */
final class Scope {
    private final List<Variable> variables = new ArrayList<>();
    private final List<String> methods = new ArrayList<>();
    private final List<String> jumps = new ArrayList<>();
    private int namesTaken;
    private int depth;
    private boolean insideTry;

    /** Sibling blocks number their names alike, so they reuse names as well as slots. */
    Scope nested() {
        Scope inner = new Scope();
        inner.variables.addAll(variables);
        inner.methods.addAll(methods);
        inner.jumps.addAll(jumps);
        inner.namesTaken = namesTaken;
        inner.depth = depth + 1;
        inner.insideTry = insideTry;
        return inner;
    }

    Scope tryBody() {
        Scope inner = nested();
        inner.insideTry = true;
        return inner;
    }

    Scope closureBody() {
        Scope inner = nested();
        inner.variables.removeIf(variable -> !variable.role.capturable);
        inner.jumps.clear();
        return inner;
    }

    String newName(String prefix) {
        return prefix + namesTaken++;
    }

    /** Generate the initialiser first: the variable is readable from here on. */
    String declare(Type type, Variable.Role role) {
        String name = newName(type.namePrefix);
        add(name, type, role);
        return name;
    }

    void add(String name, Type type, Variable.Role role) {
        variables.add(new Variable(name, type, role));
    }

    void allowCall(String method) {
        methods.add(method);
    }

    void allowJump(String statement) {
        jumps.add(statement);
    }

    List<Variable> readable(Type type) {
        return variables.stream().filter(variable -> variable.type == type).collect(Collectors.toList());
    }

    List<Variable> assignable() {
        return variables.stream().filter(variable -> variable.role.assignable).collect(Collectors.toList());
    }

    List<Variable> assignable(Type type) {
        return assignable().stream().filter(variable -> variable.type == type).collect(Collectors.toList());
    }

    List<String> methods() {
        return methods;
    }

    List<String> jumps() {
        return jumps;
    }

    int depth() {
        return depth;
    }

    boolean insideTry() {
        return insideTry;
    }
}
