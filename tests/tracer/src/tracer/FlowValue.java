package tracer;

import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.tree.analysis.SourceValue;

/** The shadow of one value in flow scope. It never changes once another can see it. */
final class FlowValue extends SourceValue {
    private static final int MAX_CALLS = 2;
    private static final int MAX_FIELDS = 2;

    final String origin;
    boolean isChosen;

    /** Where it has come in since ducat may have lost it, by a long way or at a proxy. It may start anew at each. */
    Set<String> restarts = Collections.emptySet();

    private int callsLeft;
    private int callsEntered;
    private int callsOpen;
    private int fields;

    FlowValue(int size, String origin) {
        super(size);
        this.origin = origin;
    }

    FlowValue copy(int newSize) {
        FlowValue copy = new FlowValue(newSize, origin);
        copy.isChosen = isChosen;
        copy.restarts = restarts;
        copy.callsLeft = callsLeft;
        copy.callsEntered = callsEntered;
        copy.callsOpen = callsOpen;
        copy.fields = fields;
        return copy;
    }

    /** The methods below give the value in its next method. {@code anew} is what it is there if it was not chosen. */
    FlowValue asArgument(FlowValue anew, int calls) {
        FlowValue next = copy(anew.size);
        next.callsEntered += calls;
        next.callsOpen += calls;
        return next.arriveAs(anew);
    }

    FlowValue asResult(FlowValue anew, int calls) {
        FlowValue next = copy(anew.size);
        if (callsOpen > 0) {
            next.callsEntered -= calls;
            next.callsOpen -= calls;
        } else {
            next.callsLeft += calls;
        }
        return next.arriveAs(anew);
    }

    FlowValue asCapture(FlowValue anew) {
        FlowValue next = copy(anew.size);
        next.callsOpen = 0;
        return next.arriveAs(anew);
    }

    FlowValue asField(FlowValue anew) {
        FlowValue next = new FlowValue(anew.size, origin);
        next.isChosen = isChosen;
        next.restarts = restarts;
        next.fields = fields + 1;
        return next.arriveAs(anew);
    }

    private FlowValue arriveAs(FlowValue anew) {
        if (!isChosen) {
            return anew;
        }
        boolean isFar = callsLeft > MAX_CALLS || callsEntered > MAX_CALLS || fields > MAX_FIELDS;
        return isFar || !restarts.isEmpty() ? orElse(anew) : this;
    }

    FlowValue orElse(FlowValue anew) {
        FlowValue either = copy(size);
        either.restarts = new HashSet<>(restarts);
        either.restarts.add(anew.origin);
        return isChosen ? either : anew;
    }
}
