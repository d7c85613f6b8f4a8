package bank;

import java.lang.management.ManagementFactory;
import javax.management.ObjectName;
import rules.Overwritten;

/** Prints the size of an object as the JVM counts it, which shows fields that reflection does not. */
public class Footprint {
    /** Its header and its one int leave no padding in which another field could hide. */
    private static final Overwritten OBJECT = new Overwritten();

    public static void main(String[] arguments) throws Exception {
        OBJECT.work();
        Object histogram = ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "gcClassHistogram",
                new Object[] {null},
                new String[] {String[].class.getName()});
        for (String row : histogram.toString().split("\\R")) {
            String[] columns = row.trim().split(" +");
            if (columns.length > 3 && columns[3].equals(Overwritten.class.getName())) {
                System.out.print(columns[2]);
            }
        }
    }
}
