package fares;

/** What an origin's own value rules out. */
class Guards {
    enum Zone { INNER, OUTER }

    static String find(int stop) {
        if (stop < 0) {
            return null; //> [absent]
        }
        return "stop"; //> [present]
    }

    static void checked(int stop) {
        String name = find(stop);
        String copy = name;
        if (copy != null) { //> +null@absent false, !null@absent true, +"stop"@present true, !"stop"@present false
            System.out.println(name); //> !null@absent, +"stop"@present
        }
    }

    /** `null` gets to the first use, and no further. */
    static void unchecked(int stop) {
        String name = find(stop);
        System.out.println(name.length()); //> -null@absent, +"stop"@present
        System.out.println(name); //> !null@absent, +"stop"@present
    }

    static void inCallee(boolean none) {
        print(none ? -1 : 4); //> [index]
    }

    private static void print(int index) {
        if (index >= 0) { //> +-1@index false, !-1@index true, -4@index true, !4@index false
            System.out.println(index); //> !-1@index, -4@index
        }
    }

    /** A conversion hides the value only from the tests of its result. */
    static void converted(boolean none) {
        int stops = none ? 0 : 256; //> [converted]
        if (stops != 0) { //> -0@converted false, !0@converted true, +256@converted true, !256@converted false
            small((byte) stops);
        }
    }

    private static void small(int stops) {
        if (stops == 0) { //> !0@converted true, !0@converted false, +256@converted true, -256@converted false
            System.out.println("none");
        }
    }

    static void constants(boolean near) {
        Zone zone = near ? Zone.INNER : Zone.OUTER; //> [zone]
        if (zone == Zone.INNER) { //> +Zone.INNER@zone true, !Zone.INNER@zone false, -Zone.OUTER@zone false, !Zone.OUTER@zone true
            System.out.println("near");
        }
    }
}
