package lib.internal;

public final class Printer {
    private final boolean wraps;

    public Printer(boolean wraps) {
        this.wraps = wraps;
    }

    public String print(String text) {
        if (wraps) { //> doubtful: the callers may never pass
            return text.replace(' ', '\n');
        }
        return text;
    }

    public int margin(int width) {
        int margin = width / 10; //> listed: it has arithmetic
        if (margin > 8) {
            margin = 8;
        }
        return margin + 1;
    }
}
