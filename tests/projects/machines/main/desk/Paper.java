package desk;

public class Paper {
    private boolean isSigned;

    public Paper(boolean isSigned) {
        this.isSigned = isSigned;
    }

    public void sign() {
        isSigned = true;
    }

    public boolean isSigned() {
        return isSigned;
    }
}
