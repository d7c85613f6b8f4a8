package shop;

import java.util.Scanner;

/** Prints a price for each argument. The tests of the commands measure it. */
public final class Till {
    private Till() {}

    static int price(int count) {
        int rate = 10;
        if (count > 5) {
            rate = 8;
        }
        if (rate < 9) {
            System.out.println("discount");
        }
        return count * rate;
    }

    public static void main(String[] arguments) {
        for (String argument : arguments) {
            String count = argument.equals("-") ? new Scanner(System.in).next() : argument;
            System.out.println(price(Integer.parseInt(count)));
        }
    }
}
