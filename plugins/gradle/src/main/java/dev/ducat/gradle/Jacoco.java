package dev.ducat.gradle;

import org.gradle.api.Project;
import org.gradle.api.Task;
import org.gradle.api.tasks.testing.Test;
import org.gradle.testing.jacoco.plugins.JacocoTaskExtension;
import org.gradle.testing.jacoco.tasks.JacocoReportBase;

/** Keeps JaCoCo out. It would see ducat's probes, report nothing as covered, and fail its own gate. */
final class Jacoco {
    private Jacoco() {}

    static void skipIn(Project project) {
        // By then the build's own scripts have had their say.
        project.getGradle().getTaskGraph().whenReady(graph -> {
            for (Task task : graph.getAllTasks()) {
                if (task.getProject().equals(project)) {
                    skip(task);
                }
            }
        });
    }

    private static void skip(Task task) {
        JacocoTaskExtension agent = task instanceof Test ? task.getExtensions().findByType(JacocoTaskExtension.class) : null;
        if (agent != null && agent.isEnabled()) {
            agent.setEnabled(false);
            task.getLogger().warn("ducat: JaCoCo is skipped in {}, since two tools cannot measure one class. -Pducat.skip brings it back.", task.getPath());
        } else if (task instanceof JacocoReportBase) {
            task.setEnabled(false);
        }
    }
}
