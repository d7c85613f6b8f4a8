package generator.flows;

import generator.Dice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;

/** The signature of a generated method. Any of them may call any other, and itself. */
final class Function {
    enum Dispatch { STATIC, PRIVATE, VIRTUAL, INTERFACE }

    final String name;
    final Dispatch dispatch;
    final Kind result;
    final List<Kind> parameters = new ArrayList<>();

    Function(String name, Dispatch dispatch, List<Kind> kinds, Dice dice) {
        this.name = name;
        this.dispatch = dispatch;
        result = dice.pick(kinds);
        parameters.add(result);
        for (int more = dice.between(0, 2); more > 0; more--) {
            parameters.add(dice.between(0, parameters.size()), dice.pick(kinds));
        }
    }

    /** The parameters are {@code p0}, {@code p1} and so on. */
    String header() {
        StringJoiner list = new StringJoiner(", ", result.keyword + " " + name + "(", ")");
        for (int i = 0; i < parameters.size(); i++) {
            list.add(parameters.get(i).keyword + " p" + i);
        }
        return list.toString();
    }

    boolean canBeOverridden() {
        return Arrays.asList(Dispatch.VIRTUAL, Dispatch.INTERFACE).contains(dispatch);
    }
}
