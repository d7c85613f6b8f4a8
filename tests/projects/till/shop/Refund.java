package shop;

/** Nothing loads this class. */
final class Refund {
    int amount(int paid) {
        return -paid;
    }
}
