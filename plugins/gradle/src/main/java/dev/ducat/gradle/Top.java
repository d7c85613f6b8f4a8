package dev.ducat.gradle;

import java.io.File;
import org.gradle.api.Project;
import org.gradle.api.provider.Provider;
import org.gradle.api.provider.ProviderFactory;

/** What any project may know of the one that has the {@code ducat} block. */
final class Top {
    private final String path;
    final File folder;

    Top(String path, File folder) {
        this.path = path;
        this.folder = folder;
    }

    String pathOf(String task) {
        return taskIn(path, task);
    }

    static String taskIn(String project, String task) {
        return project.equals(Project.PATH_SEPARATOR) ? project + task : project + Project.PATH_SEPARATOR + task;
    }

    /** The same for all projects below the top one. */
    Provider<Measurement> measurement(Project project) {
        return project.getGradle().getSharedServices().registerIfAbsent("ducat" + path, Measurement.class, spec -> {});
    }

    /** Under {@code ducat run}, which sets this variable, the tests have the agent already. */
    static boolean isSkipped(Project project) {
        ProviderFactory providers = project.getProviders();
        return isOn(providers.gradleProperty("ducat.skip")).getOrElse(false) || providers.environmentVariable("DUCAT_ROUTE").isPresent();
    }

    /** A property without a value is on, as in {@code -Pducat.skip}. */
    static Provider<Boolean> isOn(Provider<String> property) {
        return property.map(value -> !value.equals("false"));
    }
}
