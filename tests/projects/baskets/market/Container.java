package market;

public abstract class Container {
    protected int weight;
    protected String label = "new";
    private boolean isWet;

    protected void tare() {
        if (isWet) {
            weight = 2;
            return;
        }
        weight = 1;
    }

    public void soak() {
        isWet = true;
    }

    public String label() {
        return label;
    }
}
