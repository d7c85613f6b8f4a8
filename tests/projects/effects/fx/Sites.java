package fx;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Each comment lists the variables that its line changes, and after `/` those that it reads. */
public class Sites {
    int size;
    Sites other;

    void writes(Sites site, int[] cells, int[][] grid) {
        site.size = 1; //~ site /
        site.size++; //~ site / site
        cells[0] = 1; //~ cells /
        grid[0][0] = 1; //~ grid / grid
        other.size = 1; //~ this.other /
    }

    void calls(List<String> one, List<String> two, Map<String, List<String>> groups, int[] cells, boolean flag) {
        one.clear(); //~ one /
        one.addAll(two); //~ one / one two
        groups.get("a").add("b"); //~ groups / groups
        Arrays.sort(cells); //~ cells / cells
        one.add(flag ? "a" : "b"); //~ one / flag one
        (flag ? one : two).clear(); //~ / flag one two
        one.iterator().next(); //~ / one
        new ArrayList<>(one).clear(); //~ / one
        one.addAll(one = two); //~ / one two
        move(one, two); //~ one two / one two
    }

    static void move(List<String> from, List<String> to) {
        to.add(from.remove(0)); //~ from to / from to
    }
}
