import java.lang.reflect.Method;

/** Runs several main classes in one JVM. */
public final class Mains {
    private Mains() {}

    public static void main(String[] names) throws Exception {
        for (String name : names) {
            Method main = Class.forName(name).getMethod("main", String[].class);
            main.setAccessible(true);
            main.invoke(null, (Object) new String[0]);
        }
    }
}
