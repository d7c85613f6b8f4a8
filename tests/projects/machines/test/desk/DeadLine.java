package desk;

/** It connects only to one number. */
public class DeadLine implements Phone.Line {
    private final String only;

    public DeadLine(String only) {
        this.only = only;
    }

    @Override
    public boolean connect(String number) {
        return number.equals(only);
    }

    @Override
    public void hangUp() {}
}
