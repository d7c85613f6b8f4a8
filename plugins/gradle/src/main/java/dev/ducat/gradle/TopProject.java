package dev.ducat.gradle;

import dev.ducat.plugin.Flags;
import dev.ducat.plugin.Platform;
import java.io.File;
import java.util.List;
import java.util.ResourceBundle;
import java.util.stream.Collectors;
import javax.inject.Inject;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.file.FileCollection;
import org.gradle.api.file.RegularFile;
import org.gradle.api.initialization.dsl.ScriptHandler;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.TaskProvider;
import org.gradle.build.event.BuildEventsListenerRegistry;

/** Gives a project the {@code ducat} block, and the tasks of which a build has one. */
final class TopProject {
    static final String BINARY = "ducatBinary";
    static final String PREPARE = "ducatPrepare";

    private final Project project;
    private final DucatExtension settings;
    private final Provider<Measurement> measurement;

    /** Gradle hands out the registry only by injection. */
    public abstract static class Events {
        @Inject
        public abstract BuildEventsListenerRegistry getRegistry();
    }

    TopProject(Project project, Top top) {
        this.project = project;
        settings = project.getExtensions().create("ducat", DucatExtension.class);
        measurement = top.measurement(project);
    }

    /** The repositories of {@code script} are those that the plugin came from. */
    void addTasks(ScriptHandler script) {
        TaskProvider<DucatTask> report = register("ducatReport", "report", "Runs the tests, and writes one coverage report for all projects.");
        TaskProvider<DucatTask> check = register("ducatCheck", "check", "Runs the tests, and fails if their coverage is below a minimum or has a new gap.");
        TaskProvider<DucatTask> baseline = register("ducatBaseline", "baseline", "Runs the tests, and writes their gaps to the baseline.");
        // The others read the baseline, and a failed gate should leave a report.
        report.configure(task -> task.mustRunAfter(baseline));
        check.configure(task -> task.mustRunAfter(baseline, report));
        if (Top.isSkipped(project)) {
            return;
        }
        TaskProvider<FetchBinary> fetch = project.getTasks().register(BINARY, FetchBinary.class, task -> configure(task, script));
        project.getTasks().register(PREPARE, Prepare.class, task -> {
            task.dependsOn(fetch, inEachProject(MeasuredProject.DESCRIBE));
            task.use(measurement);
            task.getBinary().set(fetch.flatMap(FetchBinary::getBinary));
            task.getHash().set(fetch.flatMap(FetchBinary::getHash));
            task.getFolder().set(project.getProjectDir());
            task.getRecordingFlags().set(project.provider(() -> recording().toList()));
            task.getAllFlags().set(project.provider(this::allFlags));
        });
        project.getObjects().newInstance(Events.class).getRegistry().onTaskCompletion(measurement);
    }

    private TaskProvider<DucatTask> register(String name, String step, String description) {
        return project.getTasks().register(name, DucatTask.class, task -> {
            task.setGroup("verification");
            task.setDescription(description);
            task.setEnabled(!Top.isSkipped(project));
            task.dependsOn(inEachProject(MeasuredProject.TESTS));
            if (!Top.isSkipped(project)) {
                task.dependsOn(BINARY, PREPARE);
            }
            task.use(measurement);
            task.getStep().set(step);
        });
    }

    private List<String> inEachProject(String task) {
        return project.getAllprojects().stream().map(each -> Top.taskIn(each.getPath(), task)).collect(Collectors.toList());
    }

    private void configure(FetchBinary task, ScriptHandler script) {
        String version = ResourceBundle.getBundle("dev.ducat.gradle.release").getString("version");
        Provider<RegularFile> own = project.getLayout().getProjectDirectory().file(property("binary")).orElse(settings.getBinary());
        Configuration published = script.getConfigurations().detachedConfiguration(
            script.getDependencies().create("dev.ducat:ducat:" + version + ":" + Platform.classifier() + "@exe"));
        FileCollection found = published.getIncoming().artifactView(view -> view.setLenient(true)).getFiles();
        task.getSource().from(project.provider(() -> own.isPresent() ? own.get() : found));
        task.getBinary().set(project.getLayout().getBuildDirectory().file("ducat/ducat.exe"));
        task.getHash().set(project.getLayout().getBuildDirectory().file("ducat/ducat.sha256"));
    }

    /** Only what changes the data, so that a new gate runs no test again. */
    private Flags recording() {
        Flags flags = new Flags().each("scope", settings.getScope().get()).when(settings.getPerTest().getOrElse(false), "per-test");
        flags.when(settings.getChildJvms().getOrElse(false), "child-jvms");
        return flags.each("include", settings.getInclude().get()).each("exclude", settings.getExclude().get());
    }

    private List<String> allFlags() {
        Flags flags = recording().each("min", settings.getMin().get()).each("formats", settings.getFormats().get());
        flags.each("ignore", settings.getIgnore().get()).one("diff", settings.getDiff().getOrNull());
        flags.one("baseline", property("baseline").orElse(settings.getBaseline()).getOrNull());
        flags.when(Top.isOn(property("append")).orElse(settings.getAppend()).getOrElse(false), "append");
        flags.when(settings.getIncludeGenerated().getOrElse(false), "include-generated");
        flags.when(settings.getIgnoreAssertFailures().getOrElse(false), "ignore-assert-failures");
        File reports = project.getLayout().getBuildDirectory().dir("reports/ducat").get().getAsFile();
        return flags.one("reports", Flags.relative(project.getProjectDir(), reports)).toList();
    }

    private Provider<String> property(String name) {
        return project.getProviders().gradleProperty("ducat." + name);
    }
}
