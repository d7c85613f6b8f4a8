package fares;

public interface Gate {
    void charge(int cents);

    int fee(boolean peak);
}
