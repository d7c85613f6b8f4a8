package objects;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.reflect.Field;
import java.util.Arrays;
import objects.Box.Porter;

/** The test's writes store the value that the field already has, so that no comparison can notice them. */
public class Scenarios {
    public static void main(String[] arguments) throws Exception {
        severalObjects();
        failures();
        writesOfATest();
        reflection();
        copies();
        inheritance();
    }

    private static void severalObjects() throws InterruptedException {
        Box untouched = new Box();
        Box full = filled();
        filled().empty();
        print(untouched.whileAnotherIsFilled(), full.whileAnotherIsEmptied(), Porter.weigh(full));

        Box outer = filled();
        outer.wrap(full);
        outer.fillInner();
        print(full.filledThroughAnAlias());
        Porter.load(full);
        print(full.filledByAnotherClass());

        Thread filler = new Thread(untouched::fill);
        filler.start();
        filler.join();
        print(untouched.filledByAnotherThread(), Family.useSecrets());
    }

    private static void failures() {
        Box box = new Box();
        box.empty();
        try {
            Porter.share(box, 0);
        } catch (ArithmeticException e) {
            print(box.afterAFailedWrite());
        }
        for (Runnable onNull : new Runnable[] {() -> Porter.weighNothing(null), () -> Porter.load(null)}) {
            try {
                onNull.run();
            } catch (NullPointerException e) {
                System.out.println(e.getMessage() + " at " + e.getStackTrace()[0]);
            }
        }
    }

    private static void writesOfATest() {
        Box box = filled();
        Box.addShelf();
        box.weight = 1;
        Box.shelves = 1;
        print(box.writtenByATest());
        box.fill();
        print(box.filledAgain(), new Crate().writtenByASubclassInATest());
    }

    private static class Crate extends Box {
        private static final long serialVersionUID = 1;

        Crate() {
            fill();
            weight = 1;
        }
    }

    private static void reflection() throws Exception {
        Box box = filled();
        Box.addShelf();
        field("weight").set(box, 1);
        print(box.besideAFieldThatWasWrittenByReflection());
        field("seal").setLong(box, 1);
        field("shelves").setInt(null, 1);
        print(box.writtenByReflection());

        box.fill();
        try {
            field("weight").set(box, "heavy");
        } catch (IllegalArgumentException e) {
            print(field("weight").getInt(box), box.afterRefusedReflection());
        }
    }

    private static void copies() throws Exception {
        Box box = filled();
        print(box.copy().cloned(), box.copyAndEmpty().clonedAndWritten(), box.originalOfAClone());
        print(((Family.Names) new Family.Names().clone()).cloned());

        Box read = (Box) reread(box);
        print(read.deserialised());
        read.empty();
        print(read.deserialisedAndWritten());
    }

    private static void inheritance() throws Exception {
        Family.Child child = new Family.Child();
        print(child.hidingTheParents(), child.writtenBeforeItsConstructorsBody());
        print(((Family.Child) reread(child)).deserialised());
        Family.Relay relay = new Family.Relay() {
            @Override
            public int take(int received) {
                return super.take(7);
            }
        };
        print(relay.send(1));
        try {
            Family.Relay.sendTo(null, 2);
        } catch (NullPointerException e) {
            print(new Family.Relay().take(3));
        }
        Family.Relay mock = new Family.Relay() {
            @Override
            public int take(int received) {
                return 0;
            }
        };
        print(Family.Relay.sendTo(mock, 4), new Family.Relay().take(4));
    }

    private static Box filled() {
        Box box = new Box();
        box.fill();
        return box;
    }

    private static Field field(String name) throws NoSuchFieldException {
        Field field = Box.class.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    private static Object reread(Object object) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(object);
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    private static void print(long... values) {
        System.out.println(Arrays.toString(values));
    }
}
