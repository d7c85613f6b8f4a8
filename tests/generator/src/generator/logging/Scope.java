package generator.logging;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** What code at one place may read and jump to. */
final class Scope {
    /** All are whole numbers. */
    final List<Variable> variables = new ArrayList<>();
    /** Those that a closure may share without a box. */
    final List<Variable> capturable = new ArrayList<>();
    int depth;
    boolean isInLoop;
    boolean mayReturn;
    boolean maySuspend;

    Scope nested() {
        Scope inner = new Scope();
        inner.variables.addAll(variables);
        inner.capturable.addAll(capturable);
        inner.depth = depth + 1;
        inner.isInLoop = isInLoop;
        inner.mayReturn = mayReturn;
        inner.maySuspend = maySuspend;
        return inner;
    }

    Scope loopBody() {
        Scope inner = nested();
        inner.isInLoop = true;
        return inner;
    }

    /** For a block in which {@code break} would mean something else, or is not allowed. */
    Scope withoutLoop() {
        Scope inner = nested();
        inner.isInLoop = false;
        return inner;
    }

    /** For a block that only an exception may leave early. */
    Scope withoutJumps() {
        Scope inner = withoutLoop();
        inner.mayReturn = false;
        return inner;
    }

    Scope with(Variable variable) {
        variables.add(variable);
        if (!variable.isAssignable) {
            capturable.add(variable);
        }
        return this;
    }

    List<Variable> assignable() {
        return variables.stream().filter(variable -> variable.isAssignable).collect(Collectors.toList());
    }
}
