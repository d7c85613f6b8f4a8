package rules;

import java.util.Arrays;
import java.util.function.IntSupplier;

/** Covers the pairs that the classes of this package do not mark as missed. */
public class Exercise {
    public static void main(String[] arguments) {
        Levels levels = new Levels();
        levels.add(2);
        print(levels.total(), levels.square(3), levels.twice(4), levels.remember(true, 5));

        Overwritten overwritten = new Overwritten();
        print(overwritten.work(), overwritten.state());
        overwritten.restart();
        print(overwritten.state());
        overwritten.pause(true);
        print(overwritten.state());

        Defaults closed = new Defaults();
        closed.close();
        print(closed.read(), new Defaults().read(), Defaults.name());

        print(new Recursion().descend(), new Recursion().nest(1));

        Lambdas lambdas = new Lambdas();
        IntSupplier rate = lambdas.later();
        lambdas.setRate(2);
        print(lambdas.lastOf(Arrays.asList(1, 2)), rate.getAsInt());

        Exits exits = new Exits();
        try {
            exits.load("none");
        } catch (NumberFormatException e) {
            print(exits.phase(), exits.attempt());
        }

        print(new Arguments(1).price(true, 10), new Arguments(2).others(3));
        Arguments later = new Arguments(3);
        print(Arguments.failing(null), later.last(1));

        Relatives.Point moved = new Relatives.Point();
        moved.move();
        Relatives outer = new Relatives();
        Relatives.View view = outer.new View();
        outer.change();
        print(new Relatives.Derived().size(), new Relatives.Point().of(moved), view.version());
    }

    private static void print(Object... values) {
        System.out.println(Arrays.toString(values));
    }
}
