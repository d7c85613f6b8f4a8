package clinic;

import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.HashSet;
import java.util.Set;

/** Each comment has the definitions of its line's read after `Day`: + for covered, - for missed. */
@Singleton
public class Desk {
    @Inject private Records records;
    @Inject private Prices prices;
    @Inject Clock byHand;
    @Inject private Clock forgotten;
    private Clock bySetter;
    private Set<String> seen;

    public Desk() {
        System.out.println(records); //? +default
    }

    @Inject
    void setClock(Clock clock) {
        bySetter = clock;
    }

    public int visits(String name) {
        return records.count(name); //? +injection
    }

    public int bill(String name) {
        return records.count(name) //? +injection
                * prices.of(name); //? +injection
    }

    public int hour() {
        return byHand.hour(); //? +injection
    }

    public Clock forgotten() {
        return forgotten; //? +default -injection
    }

    public String other() {
        return bySetter.toString(); //? +setClock
    }

    public Set<String> seen() {
        if (seen == null) { //? +default +seen
            seen = new HashSet<>();
        }
        return seen; //? +seen
    }
}

interface Records {
    int count(String name);
}

class PaperRecords implements Records {
    @Override
    public int count(String name) {
        return 1;
    }
}

class Prices {
    int of(String name) {
        return name.length();
    }
}

class Clock {
    int hour() {
        return 9;
    }
}
