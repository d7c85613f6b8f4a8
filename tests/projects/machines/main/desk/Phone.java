package desk;

public class Phone {
    public interface Line {
        boolean connect(String number);

        void hangUp();
    }

    private final Line line;
    private boolean isBusy;

    public Phone(int volume, Line line) {
        if (volume * 7 % 100 != 33) {
            throw new IllegalArgumentException("too quiet");
        }
        this.line = line;
    }

    public void dial(String number) {
        if (!isBusy) {
            isBusy = line.connect(number);
        }
    }
}
