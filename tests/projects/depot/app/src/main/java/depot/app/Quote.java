package depot.app;

import depot.core.Rates;

public final class Quote {
    private Quote() {}

    static String of(int zone) {
        return Rates.cents(zone) + " cents";
    }

    public static void main(String[] arguments) {
        System.out.print(of(Integer.parseInt(arguments[0])));
    }
}
