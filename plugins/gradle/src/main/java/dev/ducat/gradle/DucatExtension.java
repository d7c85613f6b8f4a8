package dev.ducat.gradle;

import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;

/** The {@code ducat} block. A setting that is absent comes from ducat.toml. */
public interface DucatExtension {
    /** The gates of {@code ducatCheck}, as in {@code all-uses=80}. */
    ListProperty<String> getMin();

    /** The reports of {@code ducatReport}. By default, {@code html}. */
    ListProperty<String> getFormats();

    /** What to record besides method scope. Reports and gates are in the first. */
    ListProperty<String> getScope();

    /** Measures only the classes whose names or paths match, as in {@code shop.*} or {@code shop/**}. */
    ListProperty<String> getInclude();

    /** Leaves out the classes whose names or paths match. */
    ListProperty<String> getExclude();

    /** Counts the classes whose sources the build has generated. */
    Property<Boolean> getIncludeGenerated();

    /** Leaves classes or methods out of the totals, as in {@code *.toString}. */
    ListProperty<String> getIgnore();

    /** Leaves out of the totals what only a failing {@code assert} reaches. */
    Property<Boolean> getIgnoreAssertFailures();

    /** Records which tests cover each pair and line. */
    Property<Boolean> getPerTest();

    /** Also measures the JVMs that tests start. Each then prints "Picked up JAVA_TOOL_OPTIONS" on stderr. */
    Property<Boolean> getChildJvms();

    /** Adds to the stored data, and does not replace it. */
    Property<Boolean> getAppend();

    /** Counts only what has changed since this git revision. */
    Property<String> getDiff();

    /** Fails on gaps that this file or data folder lacks. A relative path starts at the project that has the block. */
    Property<String> getBaseline();

    /** A binary of the plugin's version, to use in place of the one in the plugin repositories. */
    RegularFileProperty getBinary();
}
