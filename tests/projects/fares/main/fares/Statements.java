package fares;

class Statements {
    /** The last arm changes its variable just before the arms meet. */
    static void stepped(boolean isFirst, boolean isFree) {
        int ticket = isFirst ? 10 : 20; //> [ticket]
        int number = isFree ? -1 : ticket++; //> [free], +10@ticket, -20@ticket
        System.out.println(number); //> --1@free, +10@ticket, -20@ticket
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
