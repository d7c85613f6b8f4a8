package bank;

import java.io.ByteArrayOutputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Base64;

/** Prints all that the JDK can tell about a class and its objects. */
public class Mirror {
    public static void main(String[] arguments) throws Exception {
        for (Class<?> type : new Class<?>[] {Account.class, objects.Family.Child.class, rules.Relatives.View.class}) {
            System.out.println(Arrays.toString(type.getDeclaredFields()) + Arrays.toString(type.getFields()));
            printSorted(type.getDeclaredMethods());
            printSorted(type.getDeclaredConstructors());
            printSorted(type.getInterfaces());
        }
        ObjectStreamClass description = ObjectStreamClass.lookup(Account.class);
        System.out.println(description.getSerialVersionUID() + Arrays.toString(description.getFields()));

        // The two have equal values from different writes.
        Account fresh = new Account();
        Account emptied = new Account();
        emptied.reset();
        boolean areEqual = true;
        for (Field field : Account.class.getDeclaredFields()) {
            field.setAccessible(true);
            areEqual &= java.util.Objects.equals(field.get(fresh), field.get(emptied));
        }
        System.out.println("equal: " + areEqual + " " + (fresh.balance() == emptied.balance()));

        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(emptied);
        System.out.println(Base64.getEncoder().encodeToString(bytes.toByteArray()));
    }

    private static void printSorted(Object[] members) {
        System.out.println(Arrays.toString(Arrays.stream(members).map(Object::toString).sorted().toArray()));
    }
}
