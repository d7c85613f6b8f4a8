package office;

final class Note {
    final String text;
    final Note next;

    Note(String text, Note next) {
        this.text = text;
        this.next = next;
    }
}
