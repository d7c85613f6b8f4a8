package rules;

import java.util.List;
import java.util.function.IntSupplier;

public class Lambdas {
    private int last;
    private int rate = 1; //? [new]

    public int lastOf(List<Integer> values) {
        last = -1; //? [none]
        values.forEach(value -> {
            last = value; //? [each]
        });
        return last; //? this.last@none intra-method missed, this.last@each inter-method
    }

    /** The lambda runs after this has returned. */
    public IntSupplier later() {
        return () -> rate; //? this.rate@new intra-class missed, this.rate@set intra-class
    }

    public void setRate(int rate) {
        this.rate = rate; //? [set]
    }
}
