package rules;

public class Arguments {
    public Arguments(int size) {
        this(size, 0L);
    }

    private Arguments(int width, long unused) {
        Math.abs(width); //? width@entry:<init> inter-method
    }

    public int price(boolean isBulk, long weight) {
        int rate = 5; //? [plain]
        if (isBulk) {
            rate = 4; //? [bulk]
        }
        return charge(weight, rate);
    }

    private static int charge(long grams, int perGram) {
        if (grams > 100) { //? grams@entry:price inter-method false, grams@entry:price inter-method true missed
            perGram = 1;
        }
        return perGram * 3; //? perGram@plain inter-method missed, perGram@bulk inter-method
    }

    /** Only the first is a local that goes straight to a method of this class. */
    public int others(int count) {
        int copy = count; //? [copy]
        return forward(copy) + forward(count + 1) + Math.abs(count);
    }

    private int forward(int passed) {
        return end(passed); //? passed@copy inter-method
    }

    private int end(int arrived) {
        return arrived; //? arrived@entry:forward inter-method
    }

    /** What a call on null hands over must not wait for the next call, which comes from outside. */
    public static int failing(Arguments none) {
        int lost = 7; //? [lost]
        try {
            return none.last(lost);
        } catch (NullPointerException e) {
            return 0;
        }
    }

    public final int last(int late) {
        return late; //? late@lost inter-method missed
    }
}
