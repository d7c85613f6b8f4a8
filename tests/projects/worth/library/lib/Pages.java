package lib;

import lib.internal.Printer;

public class Pages {
    public static String print(String text) {
        return new Printer(text.trim().endsWith("-")).print(text);
    }

    /** The escape hides the condition from a reader of the source, as a library's inline function does. */
    public static String title(String text, boolean isLoud) {
        return isLoud \u003f text.toUpperCase() : text; //> doubtful: the source shows no such condition
    }
}
