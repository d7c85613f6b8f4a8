package desk;

/** Stands for a test suite. */
public class Day {
    public static void main(String[] arguments) {
        Recent recent = new Recent();
        recent.push(7);
        recent.push(8);
        System.out.println(recent.pop());

        Safe safe = new Safe();
        safe.enter(4711);
        Paper paper = new Paper(false);
        paper.sign();
        safe.store(paper);
        safe.shut();

        Safe jammed = new Safe();
        jammed.enter(1);
        jammed.enter(1);
        try {
            jammed.enter(1);
        } catch (IllegalStateException expected) {
            System.out.println(expected.getMessage());
        }

        new Stamp().ink();
    }
}
