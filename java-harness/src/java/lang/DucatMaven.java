package java.lang;

/** The agent calls this before Maven's {@code main}, when a script has started Maven. */
public final class DucatMaven {
    private static final String EXTENSIONS = "maven.ext.class.path";

    private DucatMaven() {}

    static void addExtension() {
        String others = System.getProperty(EXTENSIONS, ""), own = System.getenv("DUCAT_MODEL_JAR");
        System.setProperty(EXTENSIONS, others.isEmpty() ? own : others.concat(java.io.File.pathSeparator).concat(own));
        System.setProperty("maven.build.cache.skipCache", "true");
    }
}
