package lib;

import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;

public class Branches {
    private static final Logger LOG = Logger.getLogger("lib");
    private boolean rounds;
    private List<String> cache;

    public void setRounds(boolean rounds) {
        this.rounds = rounds;
    }

    public long gross(long cents) {
        if (rounds) { //> listed: a setting decides it
            cents += 50;
            cents -= cents % 100;
        }
        return cents;
    }

    public long net(long cents) {
        if (rounds) { //> repeat: an earlier gap
            cents -= cents % 100;
        }
        return cents;
    }

    public static int amount(String text) {
        return signed(text.trim());
    }

    private static int signed(String text) {
        if (text.charAt(0) == '+') { //> listed: the code names this case
            text = text.substring(1);
        }
        return text.length();
    }

    public static String kind(Object value) {
        if (value instanceof Number) {
            return "number";
        }
        if (value instanceof String) { //> doubtful: what remains
            return "text";
        }
        throw new IllegalArgumentException();
    }

    public static void send(List<String> towns, StringBuilder out) {
        for (String town : towns) { //> minor: it only hands each element on
            out.append(town);
        }
    }

    public static String greet(String name) {
        if (name == null) { //> null: only guards against null
            name = String.valueOf(0);
        }
        return name;
    }

    public static String zone(Map<String, String> zones, String town) {
        String zone = zones.get(town);
        if (zone == null) { //> listed: a lookup must find nothing
            throw new IllegalArgumentException(town);
        }
        return zone;
    }

    public static int width(int width) {
        if (width < 0) { //> minor: a plain guard
            throw new IllegalArgumentException();
        }
        return width;
    }

    public static int fee(long cents) {
        if (cents > 50_000) { //> listed: the code names this limit
            return 0;
        }
        return 300;
    }

    public static String initial(String name) {
        if (name.isEmpty()) { //> empty-loop: a plain answer
            return "";
        }
        return name.substring(0, 1);
    }

    public static void trace(String town) {
        if (LOG.isLoggable(Level.FINEST) && town.length() > 1) { //> doubtful: it only logs
            LOG.finest(town.toUpperCase());
        }
    }

    public List<String> cached() {
        if (cache == null) { //> doubtful: bookkeeping
            cache = List.of("Ely");
        }
        return cache;
    }

    public static String plain(String text) {
        return padded(text, false);
    }

    static String padded(String text, boolean isWide) {
        if (isWide) { //> doubtful: the callers may never pass
            text = text.concat("  ");
        }
        return text;
    }

    private static final class Label {
        private final boolean isLoud;

        Label(boolean isLoud) {
            this.isLoud = isLoud;
        }

        String of(String text) {
            if (isLoud) { //> doubtful: the callers may never pass
                return text.toUpperCase();
            }
            return text;
        }
    }

    public static String label(String text) {
        return new Label(false).of(text);
    }

    public static int count(String text) {
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException exception) { //> listed: a parser there throws this
            throw new IllegalArgumentException("no count: " + text, exception);
        }
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Branches && rounds == ((Branches) other).rounds; //> trivial: routine
    }

    @Override
    public int hashCode() {
        return Boolean.hashCode(rounds); //> trivial: routine
    }

    protected int discount(int cents) {
        int share = cents / 10; //> listed: the method is protected
        if (share > 500) {
            share = 500;
        }
        return cents - share;
    }

    public static String county(Map<String, String> counties, String town) {
        String county = counties.get(town);
        if (county == null) { //> repeat: an earlier gap
            throw new IllegalArgumentException(town);
        }
        return county;
    }

    public String day(String text) {
        return "?".equals(text) ? "any" : fixedDay(text);
    }

    protected String fixedDay(String text) {
        if ("?".equals(text)) { //> doubtful: the callers may never pass
            return text.repeat(2);
        }
        return text;
    }

    public static int words(String text) {
        return longest(List.of(text.split(",")).subList(0, 0));
    }

    private static int longest(List<String> words) {
        if (words.size() > 0) { //> doubtful: the callers may never pass
            return words.get(0).length();
        }
        return 0;
    }

    public static void checkState(boolean holds) {
        if (!holds) { //> minor: a general-purpose helper
            throw new IllegalStateException();
        }
    }

    public static StringBuilder all(List<String> towns) {
        StringBuilder all = new StringBuilder(); //> minor: it only hands each element on
        for (String town : towns) {
            all.append(town);
        }
        return all;
    }

    public static int depth(Object value) {
        while (true) {
            if (value instanceof List) { //> listed: one round of the loop is enough
                value = ((List<?>) value).get(0);
            } else {
                return value.hashCode();
            }
        }
    }

    public static class Net {
        public int due(int cents) {
            int due = Math.abs(cents);
            due -= due % 5;
            due += 30;
            return due;
        }
    }

    public static class Gross {
        public int due(int cents) {
            int due = Math.abs(cents); //> repeat: a copy of the method
            due -= due % 5;
            due += 30;
            return due;
        }
    }
}
