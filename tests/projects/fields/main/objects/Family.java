package objects;

import java.io.Serializable;
import java.util.ArrayList;

public class Family {
    /** Deserialising a subclass runs this constructor, and no other. */
    public static class Parent {
        int age = 40; //? [parent]
        int rank;

        public Parent() {
            introduce();
        }

        void introduce() {}
    }

    public static class Child extends Parent implements Serializable {
        private static final long serialVersionUID = 1;

        int age = 4; //? [child]
        int greetings;

        @Override
        void introduce() {
            greetings++; //? [greet], this.greetings@default
        }

        public int hidingTheParents() {
            int own = age; //? this.age@child
            return own + super.age; //? this.age@parent
        }

        public int writtenBeforeItsConstructorsBody() {
            return greetings; //? this.greetings@greet
        }

        public int deserialised() {
            int own = age;
            return own + super.age + rank; //? this.age@parent, this.rank@default
        }
    }

    /** A library clones it. */
    public static class Names extends ArrayList<String> {
        private static final long serialVersionUID = 1;

        int longest = 5;

        public int cloned() {
            return longest;
        }
    }

    /** Before Java 11, the outer class reaches this field through accessors. */
    private static class Secret {
        private long value;
        private static int uses;
    }

    public static long useSecrets() {
        Secret first = new Secret();
        Secret second = new Secret();
        first.value = 1; //? [set]
        second.value += 2; //? second.value@default
        Secret.uses++; //? [used], Secret.uses@default
        return first.value + Secret.uses; //? first.value@set, Secret.uses@used
    }

    /** A test overrides {@link #take} and passes on something else. */
    public static class Relay {
        public int send(int message) {
            return take(message);
        }

        public static int sendTo(Relay relay, int message) {
            return relay.take(message);
        }

        public int take(int received) {
            return received;
        }
    }
}
