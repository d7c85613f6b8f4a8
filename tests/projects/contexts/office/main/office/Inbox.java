package office;

public class Inbox {
    private final Tray letters = new Tray();

    public void receive(String letter) {
        letters.put(letter);
    }

    public String answer() {
        return "Re: " + letters.take();
    }
}
