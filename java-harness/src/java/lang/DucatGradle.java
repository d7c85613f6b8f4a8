package java.lang;

/** The agent has Gradle's {@code main} call this first, when a script has started Gradle. */
public final class DucatGradle {
    private DucatGradle() {}

    public static String[] withInitScript(String[] arguments) {
        String[] extended = new String[arguments.length + 2];
        extended[0] = "--init-script";
        extended[1] = System.getenv("DUCAT_GRADLE_INIT");
        System.arraycopy(arguments, 0, extended, 2, arguments.length);
        return extended;
    }
}
