package home;

public class Display {
    int shown;

    public Display(int first) {
        shown = first;
    }

    public String text() {
        return shown + " degrees";
    }
}
