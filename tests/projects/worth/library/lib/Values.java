package lib;

import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

public class Values {
    private boolean isSorted;

    public static final class Order {
        private final boolean member;
        private final boolean express;

        public Order(boolean member, boolean express) {
            this.member = member;
            this.express = express;
        }

        public boolean isMember() {
            return member;
        }

        public boolean isExpress() {
            return express;
        }
    }

    public static int cost(Order order) {
        int rate = 4;
        if (order.isMember()) {
            rate = 0;
        }
        if (order.isExpress()) {
            return 2 * rate; //> listed: its conditions are independent
        }
        return 1;
    }

    public static int code(String town, String street) {
        int code = 0;
        if (town != null) {
            code = town.length();
        }
        if (street != null) {
            return code + street.length(); //> null: only guards against null
        }
        return 1;
    }

    public static String join(String[] words) {
        StringBuilder out = new StringBuilder();
        String separator = "";
        for (String word : words) {
            if (word.endsWith(":")) {
                separator = " ";
            } else {
                out.append(separator).append(word); //> listed: no later round of the loop
            }
        }
        return out.toString();
    }

    public static void pad(StringBuilder out, int count) {
        for (int done = 0; done < count; done++) { //> repeat: a counter or a cursor
            out.append(' ');
        }
    }

    public void setSorted(boolean isSorted) {
        this.isSorted = isSorted;
    }

    private Map<String, Integer> newMap() {
        if (isSorted) {
            return new TreeMap<>();
        }
        return new HashMap<>();
    }

    public int sizes() {
        return newMap().size();
    }

    public String names() {
        return newMap().toString(); //> listed: a setting chooses the value
    }

    private static String stem(String word) {
        if (word.endsWith("s")) {
            return word.substring(1);
        }
        return word.trim();
    }

    public static int length(String word) {
        return stem(word).length();
    }

    public static String upper(String word) {
        return stem(word).toUpperCase(); //> repeat: through other callers
    }

    public static void mark(StringBuilder out, boolean isSet, int index) {
        put(out, isSet ? "yes" : "no", index);
    }

    public static void put(StringBuilder out, String word, int index) {
        if (index > 0) {
            out.insert(0, word); //> minor: only hands the value on
        }
    }
}
