package home;

/** Gives each dial a display, and keeps that up to date. */
public aspect Mirroring {
    private int displays;
    private int turns;
    private Display Dial.display;

    public static int displays() {
        return aspectOf().displays;
    }

    static void attach(Dial dial, Display screen) {
        dial.display = screen;
    }

    static Display displayOf(Dial dial) {
        return dial.display;
    }

    after(int heat, Dial dial) returning: execution(Dial.new(int, int)) && args(heat, *) && this(dial) {
        Display fresh = new Display(heat);
        attach(dial, fresh);
        displays++;
    }

    after(Dial dial): execution(void Dial.turnHeat(int)) && this(dial) {
        Display current = displayOf(dial);
        current.shown = dial.heat();
        System.out.println(current.text() + " on " + displays());
    }

    void around(): execution(void Dial.turn*(int)) {
        int earlier = turns;
        proceed();
        turns = earlier + 1;
    }
}
