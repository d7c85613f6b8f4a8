package generator;

/** A variable that generated code may read. */
final class Variable {
    /** Decides who may write a variable, and whether a closure can see it. */
    enum Role {
        FIELD(true, true),
        LOCAL(true, false),
        EFFECTIVELY_FINAL(false, true),
        LOOP_COUNTER(false, false);

        final boolean assignable;
        final boolean capturable;

        Role(boolean assignable, boolean capturable) {
            this.assignable = assignable;
            this.capturable = capturable;
        }
    }

    final String name;
    final Type type;
    final Role role;

    Variable(String name, Type type, Role role) {
        this.name = name;
        this.type = type;
        this.role = role;
    }
}
