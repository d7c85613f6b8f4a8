package rules;

public class Recursion {
    private int deepest;
    private int mark;

    public int descend() {
        deepest = 0; //? [start]
        return down(2);
    }

    private int down(int steps) {
        if (steps == 0) {
            return deepest; //? this.deepest@start inter-method missed, this.deepest@step inter-method
        }
        deepest = steps; //? [step]
        return across(steps - 1);
    }

    private int across(int steps) {
        return down(steps + 0);
    }

    /** The write of the inner call is the one that the outer call reads. */
    public int nest(int depth) {
        mark = 1; //? [outer]
        if (depth > 0) {
            again(depth - 1);
        }
        return mark; //? this.mark@outer intra-method, this.mark@inner inter-method
    }

    private void again(int depth) {
        nest(depth + 0);
        mark = 2; //? [inner]
    }
}
