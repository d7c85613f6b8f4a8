package fares;

import java.util.Optional;

class Statements {
    /** The last arm changes its variable just before the arms meet. */
    static void stepped(boolean isFirst, boolean isFree) {
        int ticket = isFirst ? 10 : 20; //> [ticket]
        int number = isFree ? -1 : ticket++; //> [free], +10@ticket, -20@ticket
        System.out.println(number); //> --1@free, +10@ticket, -20@ticket
    }

    /** The result need not be the default, so a test of it does not turn the default away. */
    static void defaulted(Optional<String> given, boolean hasUsual) {
        String usual = hasUsual ? "Mill Lane" : null; //> [usual]
        String stop = given.orElse(usual); //> [stop]
        if (stop != null) { //> -orElse()@stop true, !orElse()@stop false, -"Mill Lane"@usual true, !"Mill Lane"@usual false, !null@usual true, -null@usual false
            System.out.println(usual); //> -"Mill Lane"@usual, -null@usual
        }
    }

    static int zone(boolean isInner) {
        return isInner ? 1 : 2; //> [zoneOf]
    }

    /** Each call is a use of its own. */
    static void crossed(boolean isFromInner, boolean isToInner) {
        System.out.println(zone(isFromInner) - zone(isToInner)); //> +1@zoneOf, -2@zoneOf, -1@zoneOf, +2@zoneOf
    }

    /** Each statement is one use, however often the compiler's code reads the value. */
    static void parked(boolean isShort) {
        int[] stops = isShort ? Routes.SHORT : Routes.LONG; //> [stops]
        for (int stop : stops) { //> +Routes.SHORT@stops, -Routes.LONG@stops
            System.out.println(stop);
        }
        synchronized (stops) { //> +Routes.SHORT@stops, -Routes.LONG@stops
            System.out.println("locked");
        }
        String zone = isShort ? "inner" : "outer"; //> [zone]
        switch (zone) { //> +"inner"@zone, -"outer"@zone
            case "inner" -> System.out.println(1);
            default -> System.out.println(2);
        }
    }
}

class Routes {
    static final int[] SHORT = {1};
    static final int[] LONG = {1, 2};
}
