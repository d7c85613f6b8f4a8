package rules;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Each case lists all the tuples of {@code Dial.value} that start in it, as creation, write and read. A letter is the
 * line that has it in a comment, and a name is that method's line. A tuple that ends in "!" is not covered.
 */
public final class Rules {
    static Dial kept;

    private Rules() {}

    static class Dial {
        int value;

        void set(int value) {
            this.value = value; //@ set
        }

        int get() {
            return value; //@ get
        }

        void setTwice() {
            value = 1;
            value = 2; //@ second
        }

        void setOrFail(boolean fails) {
            value = 1; //@ early
            if (fails) {
                throw new IllegalStateException();
            }
            value = 2; //@ late
        }

        int countDown(int steps) {
            return steps == 0 ? value : countDown(steps - 1); //@ bottom
        }
    }

    static class Preset extends Dial {
        Preset() {
            this(3); //@ this
        }

        Preset(int start) {
            value = start; //@ preset
        }
    }

    static Dial make() {
        return new Dial(); //@ make
    }

    static int twoObjects() {
        //? a-make c-set e-get
        //? b-make d-set f-get
        Dial one = make(); //@ a
        Dial other = make(); //@ b
        one.set(1); //@ c
        other.set(2); //@ d
        int sum = one.get(); //@ e
        return sum + other.get(); //@ f
    }

    static int overwritten(boolean again) {
        //? g i-second k-get !
        //? g j-set k-get
        Dial dial = new Dial(); //@ g
        dial.set(0);
        dial.setTwice(); //@ i
        if (again) {
            dial.set(3); //@ j
        }
        int value = dial.get(); //@ k
        dial.set(4);
        return value;
    }

    static int thrown() {
        //? l m-early n-get
        //? l m-late n-get !
        Dial dial = new Dial(); //@ l
        try {
            dial.setOrFail(true); //@ m
        } catch (IllegalStateException expected) {
            kept = null;
        }
        return dial.get(); //@ n
    }

    static int recursion() {
        //? o o-this-preset p-bottom
        Dial dial = new Preset(); //@ o
        return dial.countDown(500); //@ p
    }

    static int callback() {
        //? q r-s-set t-get
        Dial dial = new Dial(); //@ q
        List<Dial> twice = new ArrayList<>(Arrays.asList(dial, dial));
        twice.forEach( //@ r
                it -> it.set(1)); //@ s
        return dial.get(); //@ t
    }

    static int twoLists() {
        //? u-make w-set x-get
        List<Dial> one = new ArrayList<>();
        List<Dial> other = new ArrayList<>();
        one.add(make()); //@ u
        other.add(make());
        one.get(0).set(1); //@ w
        other.get(0).set(2);
        return one.get(0).get(); //@ x
    }

    static int alias(Dial written, Dial read) {
        written.value = 5; //@ written
        return read.value; //@ read
    }

    static int aliases() {
        //? y z-written z-read
        Dial dial = new Dial(); //@ y
        return alias(dial, dial); //@ z
    }

    public static void main(String[] arguments) throws InterruptedException {
        //? A-make B-set C-get
        //? A-make B-set D-get
        System.out.println(twoObjects() + overwritten(true) + thrown() + recursion());
        System.out.println(callback() + twoLists() + aliases());
        kept = make(); //@ A
        kept.set(6); //@ B
        Thread reader = new Thread(() -> kept.get()); //@ C
        reader.start();
        reader.join();
        System.out.println(kept.get()); //@ D
    }
}
