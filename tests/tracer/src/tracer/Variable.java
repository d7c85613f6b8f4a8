package tracer;

/** A variable as one use sees it: its name in the records and its cell in the {@link Invocation}. */
final class Variable {
    final String name;
    final int cell;

    Variable(String name, int cell) {
        this.name = name;
        this.cell = cell;
    }
}
