package fees;

public final class Fee {
    private Fee() {}

    /** Wrong for a member with a heavy parcel. */
    public static int of(boolean heavy, boolean member) {
        int fee = 10;
        if (heavy) {
            fee = 25;
        }
        if (member) {
            return fee % 20 / 2;
        }
        return fee;
    }
}
