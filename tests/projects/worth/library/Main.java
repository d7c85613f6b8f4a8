import java.util.List;
import java.util.Map;
import lib.Branches;
import lib.Values;

/** Stands for the tests. A comment with an arrow gives the best gap of its line: its group, and part of its reason. */
class Main {
    public static void main(String[] words) {
        Branches branches = new Branches();
        branches.setRounds(false);
        branches.gross(1);
        branches.net(1);
        branches.cached();
        Branches.amount("1");
        Branches.kind(1);
        Branches.kind("");
        Branches.send(List.of(), new StringBuilder());
        Branches.greet("Ada");
        Branches.zone(Map.of("Ely", "east"), "Ely");
        Branches.width(1);
        Branches.fee(1);
        Branches.initial("Ada");
        Branches.trace("Ely");
        Branches.plain("Ely");
        Branches.label("Ely");
        Branches.count("1");
        Branches.county(Map.of("Ely", "Cambs"), "Ely");
        branches.day("?");
        branches.day("1");
        Branches.words("a");
        Branches.checkState(true);
        Branches.depth(1);
        lib.Pages.title("Ely", false);
        lib.Pages.print("Ely");
        new Branches.Net().due(1);
        new Branches.Gross();

        Values.cost(new Values.Order(true, false));
        Values.cost(new Values.Order(false, true));
        Values.code("Ely", null);
        Values.code(null, "High");
        Values.join(new String[] {"a", "b:"});
        Values.pad(new StringBuilder(), 0);
        Values.pad(new StringBuilder(), 1);
        Values values = new Values();
        values.sizes();
        values.names();
        values.setSorted(true);
        values.sizes();
        Values.length("cats");
        Values.length("cat");
        Values.upper("cat");
        Values.mark(new StringBuilder(), true, 1);
        Values.mark(new StringBuilder(), false, 0);
    }
}
