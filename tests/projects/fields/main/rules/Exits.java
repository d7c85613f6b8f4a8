package rules;

public class Exits {
    private int phase = 1; //? [new]
    private int tries;

    public void load(String text) {
        phase = 2; //? [loading]
        Integer.parseInt(text);
        phase = 3; //? [loaded]
    }

    public int phase() {
        return phase; //? this.phase@new intra-class missed, this.phase@loading intra-class
        //? this.phase@loaded intra-class missed
    }

    public int attempt() {
        tries = 0;
        try {
            fail();
            return 0;
        } catch (IllegalStateException e) {
            return tries; //? this.tries@tried inter-method
        }
    }

    private void fail() {
        tries = 1; //? [tried]
        throw new IllegalStateException();
    }
}
