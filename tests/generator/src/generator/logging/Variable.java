package generator.logging;

/** A variable, and how the twin knows its latest definition. */
final class Variable {
    static final int ENTRY = 0;

    final String name;
    final boolean isAssignable;
    /** A line, or the name of the twin's variable that holds one. */
    final String definition;

    private Variable(String name, boolean isAssignable, String definition) {
        this.name = name;
        this.isAssignable = isAssignable;
        this.definition = definition;
    }

    /** One whose definitions are all on one line. */
    static Variable fixed(String name, int line) {
        return new Variable(name, false, String.valueOf(line));
    }

    static Variable assignable(String name) {
        return new Variable(name, true, name + "Line");
    }

    /** The arguments that name a read on this line to the log. */
    String readAt(int line) {
        return line + ", \"" + name + "\", " + definition;
    }
}
