package office;

/** The last note that was put in comes out first. */
final class Tray {
    private Note top;

    void put(String text) {
        top = new Note(text, top);
    }

    String take() {
        Note taken = top;
        top = taken.next;
        return taken.text;
    }
}
