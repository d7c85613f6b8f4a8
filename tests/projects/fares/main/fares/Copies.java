package fares;

import java.util.Map;
import java.util.Objects;

class Copies {
    static long same(long amount) {
        return amount;
    }

    /** A value returns only to the call that passed it. */
    static void twoCalls(boolean first, boolean second) {
        long one = same(first ? 1L : 2L); //> [one]
        long other = same(second ? 3L : 4L); //> [other]
        System.out.println(one); //> +1@one, -2@one
        System.out.println(other); //> -3@other, +4@other
    }

    static void converted(boolean half) {
        double share = half ? 0.5 : 2.5; //> [share]
        Object boxed = share;
        System.out.println((float) (double) (Double) boxed); //> +0.5@share, -2.5@share
    }

    /** The first operand is on the stack while its variable changes. */
    static void overtaken(boolean flag) {
        int count = flag ? 5 : 6; //> [count]
        both(count, count = 7);
    }

    private static void both(int old, int fresh) {
        System.out.println(old + fresh); //> +5@count, -6@count
    }

    /** Only the third round shows the last, in a loop that is simple enough to lose its probes. */
    static void swapped(String[] seen, int rounds) {
        String front = "a"; //> [front]
        String back = "b"; //> [back]
        String spare = "c"; //> [spare]
        for (int round = 0; round < rounds; round++) {
            seen[round] = front; //> +"a"@front, +"b"@back, +"c"@spare
            front = back;
            back = spare;
        }
    }

    static void defaults(Map<String, String> names, String given) {
        String found = names.getOrDefault("stop", "none"); //> [found]
        System.out.println(found); //> +getOrDefault()@found, -"none"@found
        String name = Objects.requireNonNullElse(given, "nobody"); //> [name]
        System.out.println(name); //> -given@entry, +"nobody"@name
    }

    /** Its callers add no pairs. */
    static void label(String text) {
        if (text == null) {
            text = "-"; //> [dash]
        }
        System.out.println(text); //> +text@entry, -"-"@dash
    }

    static void labels() {
        label("one");
        label("two");
        label("three");
    }

    /** Neither a condition's value nor a loop's counter is a choice. */
    static void noChoice(int limit) {
        boolean isShort = limit < 3;
        for (int stop = 0; stop < limit; stop++) {
            System.out.println(isShort + " " + stop);
        }
    }

    private static int level(boolean high) {
        return high ? 9 : 8; //> [level]
    }

    private static int levelOnceRemoved(boolean high) {
        return level(high);
    }

    static void upAndDown(boolean high) {
        down(levelOnceRemoved(high));
    }

    private static void down(int level) {
        furtherDown(level);
    }

    private static void furtherDown(int level) {
        System.out.println(level); //> +9@level, -8@level
    }

    /** Nothing that was handed over or captured stays alive. */
    static void handOver(String name) {
        String shown = name.isEmpty() ? "?" : name; //> [shown]
        Runnable print = () -> show(shown);
        print.run();
    }

    private static void show(String name) {
        System.out.println(name); //> +name@entry, -"?"@shown
    }

    static void anonymous(boolean loud) {
        String word = loud ? "STOP" : "stop"; //> [word]
        new Runnable() {
            @Override
            public void run() {
                System.out.println(word); //> +"STOP"@word, -"stop"@word
            }
        }.run();
    }
}
