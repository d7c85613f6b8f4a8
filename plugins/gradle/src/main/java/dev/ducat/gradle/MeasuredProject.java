package dev.ducat.gradle;

import dev.ducat.model.GradleModel;
import java.io.File;
import org.gradle.api.Project;
import org.gradle.api.file.Directory;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.api.tasks.testing.Test;

/**
 * Measures the tests of one project, and touches no other.
 *
 * <p>What a test task covered is one of its outputs, so it is up to date or cached with the task's results.
 */
final class MeasuredProject {
    static final String DESCRIBE = "ducatDescribe";
    static final String TESTS = "ducatTests";

    private final Project project;
    private final Top top;
    private final Provider<Measurement> measurement;

    MeasuredProject(Project project, Top top) {
        this.project = project;
        this.top = top;
        measurement = top.measurement(project);
    }

    static boolean isOne(Project project) {
        return project.getTasks().getNames().contains(TESTS);
    }

    void addTasks() {
        project.getTasks().register(TESTS, Describe.class, task -> {
            task.setEnabled(!Top.isSkipped(project));
            task.dependsOn(project.getTasks().withType(Test.class), project.provider(() -> GradleModel.mainClasses(project)));
            // By now any generator has told its folders.
            configure(task, project.provider(() -> GradleModel.describe(project)));
        });
        if (Top.isSkipped(project)) {
            return;
        }
        project.getTasks().register(DESCRIBE, Describe.class, task -> configure(task, project.provider(this::describeEarly)));
        project.getTasks().named(TESTS).configure(task -> task.mustRunAfter(DESCRIBE));
        project.getTasks().withType(Test.class).configureEach(this::measure);
    }

    private void configure(Describe task, Provider<String> text) {
        task.use(measurement);
        task.getProjectPath().set(project.getPath());
        task.getText().set(text);
    }

    /** The agent needs only the classes, if the project cannot tell more yet. */
    private String describeEarly() {
        try {
            return GradleModel.describe(project);
        } catch (RuntimeException refused) {
            return GradleModel.describeClasses(project);
        }
    }

    private void measure(Test test) {
        Provider<Directory> part = project.getLayout().getBuildDirectory().dir("ducat/parts/" + test.getName());
        test.dependsOn(top.pathOf(TopProject.BINARY), top.pathOf(TopProject.PREPARE));
        test.usesService(measurement);
        test.getInputs().files(new File(top.folder, "ducat.toml")).withPropertyName("ducat.toml").withPathSensitivity(PathSensitivity.NONE);
        test.getOutputs().dir(part).withPropertyName("ducat.part");
        new TestRun(measurement, part, project.provider(() -> GradleModel.describeRunner(project, test))).joinTo(test);
    }
}
