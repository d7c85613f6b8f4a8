package rules;

public class Levels {
    private int total;
    private int scratch;
    private int staged;
    private int last;

    public Levels() {
        total = 1; //? [new]
    }

    public void add(int amount) {
        total += amount; //? [add], this.total@new intra-class, this.total@add intra-class missed
    }

    public int total() {
        return total; //? this.total@new intra-class missed, this.total@add intra-class
    }

    public int square(int side) {
        scratch = side; //? [scratch]
        return scratch * scratch; //? this.scratch@scratch intra-method
    }

    public int twice(int value) {
        staged = value; //? [stage]
        return doubled();
    }

    private int doubled() {
        return staged * 2; //? this.staged@stage inter-method
    }

    /** The test meets the pair within one call only, and it is listed at the widest level that it could have. */
    public int remember(boolean isNew, int value) {
        if (isNew) {
            last = value; //? [last]
        }
        return last; //? this.last@last intra-class, this.last@default intra-class missed
    }
}
