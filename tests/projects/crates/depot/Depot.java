package depot;

/** Has a gap in each scope. The browser's checks name its lines. */
public final class Depot {
    static int weigh(int way) {
        Crate crate = new Crate();
        crate.fill(way > 9 ? 2 : 1);
        if (way == 1) return crate.weight();
        if (way == 2) return crate.weight();
        if (way == 3) return crate.weight();
        if (way == 4) return crate.weight();
        if (way == 5) return crate.weight();
        if (way == 6) return crate.weight();
        if (way == 7) return crate.weight();
        if (way == 8) return crate.weight();
        return Yard.inspect(crate);
    }

    static int toll(int load, boolean wet, boolean late) {
        if (wet) System.out.print("");
        if (late) System.out.print("");
        return "📦".length() + load;
    }

    static int label(boolean large) {
        int size = 1;
        if (large) size = 2;
        return Math.max(0,
            size);
    }

    static void ship(java.util.Date day) {}

    static void ship(java.sql.Date day) {}

    static void pack(StringBuilder first, StringBuilder second, StringBuilder third, int last) {}

    static void pack(StringBuilder first, StringBuilder second, StringBuilder third, long last) {}

    public static void main(String[] arguments) {
        System.out.println(weigh(1) + toll(1, true, true) + toll(1, false, false) + label(true));
    }

    static final class Crate {
        private int weight;

        void fill(int kilos) {
            weight = 10 * kilos;
        }

        int weight() {
            return weight;
        }
    }
}
