package objects;

import java.io.Serializable;

/** Each scenario has a reader to itself, which shows what that scenario covered. */
public class Box implements Cloneable, Serializable {
    private static final long serialVersionUID = 1;

    static int shelves;

    int weight;
    Box inner;
    private transient long seal = 1; //? [sealed]

    public void fill() {
        weight = 1; //? [fill]
    }

    public void empty() {
        weight = 0; //? [empty]
    }

    public void fillInner() {
        Box alias = inner; //? this.inner@wrap
        alias.weight = 2; //? [alias]
    }

    public void wrap(Box content) {
        inner = content; //? [wrap]
    }

    public static void addShelf() {
        shelves = 1; //? [shelf]
    }

    public Box copy() throws CloneNotSupportedException {
        return (Box) clone();
    }

    public Box copyAndEmpty() throws CloneNotSupportedException {
        Box copy = (Box) super.clone();
        copy.weight = 0; //? [cloned]
        return copy;
    }

    public int whileAnotherIsFilled() {
        return weight; //? this.weight@default
    }

    public int whileAnotherIsEmptied() {
        return weight; //? this.weight@fill
    }

    public int filledThroughAnAlias() {
        return weight; //? this.weight@alias
    }

    public int filledByAnotherClass() {
        return weight; //? this.weight@porter
    }

    public int filledByAnotherThread() {
        return weight; //? this.weight@fill
    }

    public int afterAFailedWrite() {
        return weight; //? this.weight@empty
    }

    public int writtenByATest() {
        return weight + shelves;
    }

    public int writtenByASubclassInATest() {
        return weight;
    }

    public long writtenByReflection() {
        return weight + seal + shelves;
    }

    public long besideAFieldThatWasWrittenByReflection() {
        return seal; //? this.seal@sealed
    }

    public int afterRefusedReflection() {
        return weight; //? this.weight@fill
    }

    public int filledAgain() {
        return weight; //? this.weight@fill
    }

    public long cloned() {
        return weight + seal;
    }

    public int originalOfAClone() {
        return weight; //? this.weight@fill
    }

    public long clonedAndWritten() {
        return weight + seal; //? this.weight@cloned
    }

    public long deserialised() {
        return weight + seal;
    }

    public long deserialisedAndWritten() {
        return weight + seal; //? this.weight@empty
    }

    static class Porter {
        static void load(Box box) {
            box.weight = 3; //? [porter]
        }

        static int weigh(Box box) {
            return box.weight; //? box.weight@fill
        }

        static void share(Box box, int people) {
            box.weight /= people; //? box.weight@empty
        }

        static int weighNothing(Box box) {
            return box.weight;
        }
    }
}
