import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.reflect.Member;
import java.util.Arrays;
import java.util.TreeSet;

/** Prints what reflection, serialisation and exceptions can see of a class. */
@SuppressWarnings("serial")
class Reflects implements Serializable {
    interface Named {
        default String name() {
            return "none";
        }
    }

    private int size;

    int grow(int[] steps) {
        int[] chosen = steps;
        if (size > 0) {
            chosen = new int[1];
        }
        return size + chosen.length;
    }

    public static void main(String[] arguments) {
        for (Class<?> type : new Class<?>[] {Reflects.class, Named.class}) {
            TreeSet<String> members = new TreeSet<>();
            for (Member[] kind : new Member[][] {type.getDeclaredFields(), type.getDeclaredMethods()}) {
                for (Member member : kind) {
                    members.add(member.toString());
                }
            }
            System.out.println(members + Arrays.toString(type.getInterfaces()));
        }
        System.out.println(ObjectStreamClass.lookup(Reflects.class).getSerialVersionUID());
        try {
            new Reflects().grow(null);
        } catch (NullPointerException expected) {
            expected.printStackTrace(System.out);
        }
    }
}
