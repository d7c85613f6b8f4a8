package rules;

public class Overwritten {
    private int state = 1; //? [new]

    public int work() {
        state = 2; //? [busy]
        int seen = state; //? this.state@busy intra-method
        state = 3; //? [done]
        return seen;
    }

    public void restart() {
        state = 4;
        settle();
    }

    private void settle() {
        state = 5; //? [settled]
    }

    public void pause(boolean isBrief) {
        state = 6; //? [paused]
        if (isBrief) {
            state = 7; //? [resumed]
        }
    }

    public int state() {
        return state; //? this.state@new intra-class missed, this.state@done intra-class, this.state@settled intra-class
        //? this.state@paused intra-class missed, this.state@resumed intra-class
    }
}
