package generator.logging;

import generator.Dice;
import java.util.ArrayList;
import java.util.List;

/** Numbers and conditions for the next line of a listing. They read alike in all the languages. */
final class Expressions {
    /** The templates of calls to earlier functions, each with two arguments. */
    final List<String> calls = new ArrayList<>();

    private final Dice dice;
    private final Listing out;

    Expressions(Dice dice, Listing out) {
        this.dice = dice;
        this.out = out;
    }

    Code read(Scope scope) {
        return read(dice.pick(scope.variables));
    }

    Code read(Variable number) {
        return Code.of(number.name).after("Log.read(" + number.readAt(out.line()) + ")");
    }

    Code readObject(Variable object) {
        return Code.of(object.name).loggedAs("Log.read(#, #)", object.readAt(out.line()), object.name);
    }

    /** A read within a {@link #test}. */
    Code feed(Scope scope) {
        return feed(dice.pick(scope.variables));
    }

    Code feed(Variable number) {
        return Code.of(number.name).after("Log.feed(" + number.readAt(out.line()) + ")");
    }

    Code feedObject(Variable object) {
        return Code.of(object.name).loggedAs("Log.feed(#, #)", object.readAt(out.line()), object.name);
    }

    /** It makes no decision, and cannot throw. */
    Code arithmetic(Scope scope) {
        switch (dice.between(0, 3)) {
            case 0:
                return Code.of("# + #", read(scope), dice.between(1, 9));
            case 1:
                return Code.of("# # #", read(scope), dice.pick("+", "-"), read(scope));
            case 2:
                return Code.of("# * 3 % 7", read(scope));
            default:
                return Code.of("Input.roll() + #", read(scope));
        }
    }

    Code call(Scope scope) {
        if (calls.isEmpty() || dice.percent(40)) {
            return Code.of("# + Input.risky(#)", read(scope), read(scope));
        }
        return Code.of(dice.pick(calls), read(scope), arithmetic(scope));
    }

    Code condition(Scope scope) {
        switch (dice.between(0, 7)) {
            case 0:
                return Code.of("# && #", comparison(scope), comparison(scope));
            case 1:
                return Code.of("# || #", comparison(scope), comparison(scope));
            case 2:
                return Code.of(dice.pick("(# || #) && #", "# && # || #"), comparison(scope), comparison(scope), comparison(scope));
            default:
                return comparison(scope);
        }
    }

    /** It is false at least half of the time. */
    Code loopCondition(Scope scope) {
        Code again = test("Input.flip(#)", feed(scope));
        return dice.percent(30) ? Code.of("# && #", again, comparison(scope)) : again;
    }

    /** One decision. */
    Code comparison(Scope scope) {
        switch (dice.between(0, 3)) {
            case 0:
                return test("#Input.flip(#)", dice.pick("", "!"), feed(scope));
            case 1:
                return test("Input.few(#) # 0", feed(scope), dice.pick("==", "!=", ">"));
            case 2:
                return test("# % 2 + 3 # Input.roll()", feed(scope), dice.pick("<", ">="));
            default:
                return test("(# + #) % 3 + Input.roll() # 3", feed(scope), feed(scope), dice.pick(">", "<="));
        }
    }

    Code test(String template, Object... parts) {
        Code condition = Code.of(template, parts);
        return condition.loggedAs("Log.test(#, #)", out.test(), condition);
    }

    /** A decision on whether a value is null. */
    Code present(Code value) {
        out.loose();
        return value.loggedAs("Log.present(#, #)", out.test(), value);
    }

    /** The decision of a loop over some values. */
    Code each(Code values) {
        out.loose();
        return values.loggedAs("Log.each(#, #)", out.test(), values);
    }
}
