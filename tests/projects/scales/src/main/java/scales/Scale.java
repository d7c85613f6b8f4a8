package scales;

/** Final, so that Mockito must rewrite the loaded class to mock it. */
public final class Scale {
    int fee(int kilos, boolean bulky) {
        int fee = 1;
        if (kilos > 20) {
            fee = 5;
        }
        if (bulky) {
            fee = 9;
        }
        return fee;
    }
}
