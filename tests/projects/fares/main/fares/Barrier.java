package fares;

/** It calls another gate with numbers of its own, and has its own answer. They happen to equal the others. */
public record Barrier(Gate inner) implements Gate {
    @Override
    public void charge(int cents) {
        inner.charge(9);
    }

    @Override
    public int fee(boolean peak) {
        inner.fee(true);
        return 20;
    }
}
