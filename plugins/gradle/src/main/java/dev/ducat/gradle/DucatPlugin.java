package dev.ducat.gradle;

import javax.inject.Inject;
import org.gradle.api.GradleException;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.configuration.BuildFeatures;
import org.gradle.api.initialization.Settings;
import org.gradle.api.plugins.PluginAware;
import org.gradle.util.GradleVersion;

/**
 * In a build script it measures that project and all below it, and in the settings all projects.
 *
 * <p>So that projects can be isolated, they know only the paths of each other's tasks. All else goes through the
 * {@link Measurement} as those tasks run, in this order:
 *
 * <pre>
 * ducatBinary, each ducatDescribe; ducatPrepare; Test tasks; each ducatTests; ducatBaseline, ducatReport, ducatCheck
 * </pre>
 */
public final class DucatPlugin implements Plugin<PluginAware> {
    @Override
    public void apply(PluginAware target) {
        if (target instanceof Settings) {
            applyTo((Settings) target);
        } else if (target instanceof Project) {
            applyTo((Project) target);
        } else {
            throw new GradleException("apply dev.ducat in the root project's build script, or in the settings.");
        }
    }

    private static void applyTo(Settings settings) {
        settings.getGradle().beforeProject(project -> {
            Top top = new Top(Project.PATH_SEPARATOR, project.getRootDir());
            if (project.getPath().equals(Project.PATH_SEPARATOR)) {
                new TopProject(project, top).addTasks(settings.getBuildscript());
            }
            new MeasuredProject(project, top).addTasks();
        });
    }

    private static void applyTo(Project project) {
        if (MeasuredProject.isOne(project)) {
            return;
        }
        if (project.getAllprojects().size() > 1 && areProjectsIsolated(project)) {
            throw new GradleException("with isolated projects, ducat cannot reach the subprojects from here. "
                + "Move id 'dev.ducat' to the plugins block of the settings, and leave the ducat block where it is.");
        }
        Top top = new Top(project.getPath(), project.getProjectDir());
        new TopProject(project, top).addTasks(project.getBuildscript());
        for (Project measured : project.getAllprojects()) {
            if (MeasuredProject.isOne(measured)) {
                throw new GradleException("ducat already measures " + measured + ". Apply dev.ducat only to " + project + ".");
            }
            new MeasuredProject(measured, top).addTasks();
        }
    }

    private static boolean areProjectsIsolated(Project project) {
        return GradleVersion.current().compareTo(GradleVersion.version("8.5")) >= 0
            && project.getObjects().newInstance(Features.class).getFeatures().getIsolatedProjects().getActive().get();
    }

    /** An older Gradle lacks the type, and so must not load this class. */
    public abstract static class Features {
        @Inject
        public abstract BuildFeatures getFeatures();
    }
}
