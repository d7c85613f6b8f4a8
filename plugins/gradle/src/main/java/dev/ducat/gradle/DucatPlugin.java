package dev.ducat.gradle;

import dev.ducat.model.GradleModel;
import dev.ducat.plugin.Flags;
import dev.ducat.plugin.Platform;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.ResourceBundle;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.file.FileCollection;
import org.gradle.api.file.RegularFile;
import org.gradle.api.initialization.dsl.ScriptHandler;
import org.gradle.api.provider.Provider;
import org.gradle.api.provider.ProviderFactory;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.api.tasks.TaskProvider;
import org.gradle.api.tasks.testing.Test;

/**
 * Measures the project that applies it, and all below that.
 *
 * <p>What a test task covered is one of its outputs, so it is up to date or cached with the task's results.
 */
public final class DucatPlugin implements Plugin<Project> {
    private Project top;
    private DucatExtension settings;
    private Provider<RegularFile> binary;

    @Override
    public void apply(Project project) {
        for (Project above = project.getParent(); above != null; above = above.getParent()) {
            if (above.getExtensions().findByName("ducat") != null) {
                return;
            }
        }
        top = project;
        settings = top.getExtensions().create("ducat", DucatExtension.class);
        TaskProvider<DucatTask> report = register("ducatReport", "report", "Runs the tests, and writes one coverage report for all projects.");
        TaskProvider<DucatTask> check = register("ducatCheck", "check", "Runs the tests, and fails if their coverage is below a minimum or has a new gap.");
        TaskProvider<DucatTask> baseline = register("ducatBaseline", "baseline", "Runs the tests, and writes their gaps to the baseline.");
        // All store the joined data in one folder, and a failed gate should leave a report.
        report.configure(task -> task.mustRunAfter(baseline));
        check.configure(task -> task.mustRunAfter(baseline, report));
        if (isSkipped()) {
            return;
        }
        binary = top.getTasks().register("ducatBinary", FetchBinary.class, this::configure).flatMap(FetchBinary::getBinary);
        top.allprojects(measured -> measured.getTasks().withType(Test.class).configureEach(this::measure));
    }

    /** Under {@code ducat run}, which sets this variable, the tests have the agent already. */
    private boolean isSkipped() {
        ProviderFactory providers = top.getProviders();
        return !providers.gradleProperty("ducat.skip").getOrElse("false").equals("false")
            || providers.environmentVariable("DUCAT_ROUTE").isPresent();
    }

    private void configure(FetchBinary task) {
        ScriptHandler script = top.getBuildscript();
        String version = ResourceBundle.getBundle("dev.ducat.gradle.release").getString("version");
        Provider<RegularFile> named = top.getLayout().getProjectDirectory().file(top.getProviders().gradleProperty("ducat.binary"));
        Provider<RegularFile> own = named.orElse(settings.getBinary());
        // The script's repositories are those that the plugin came from.
        Configuration published = script.getConfigurations().detachedConfiguration(
            script.getDependencies().create("dev.ducat:ducat:" + version + ":" + Platform.classifier() + "@exe"));
        FileCollection found = published.getIncoming().artifactView(view -> view.setLenient(true)).getFiles();
        task.getSource().from(top.provider(() -> own.isPresent() ? own.get() : found));
        task.getBinary().set(top.getLayout().getBuildDirectory().file("ducat/ducat.exe"));
    }

    private void measure(Test test) {
        Provider<List<String>> flags = top.provider(() -> recording().one("data", relative(partOf(test))).toList());
        test.getInputs().file(binary).withPropertyName("ducat.binary").withPathSensitivity(PathSensitivity.NONE);
        test.getInputs().files(top.file("ducat.toml")).withPropertyName("ducat.toml").withPathSensitivity(PathSensitivity.NONE);
        test.getInputs().property("ducat.flags", flags);
        test.getOutputs().dir(top.provider(() -> partOf(test))).withPropertyName("ducat.part");
        Provider<String> modules = top.provider(() -> describe(GradleModel::describeClasses) + GradleModel.describeRunner(test));
        new TestRun(binary, top.getProjectDir(), flags, modules).joinTo(test);
    }

    private TaskProvider<DucatTask> register(String name, String step, String description) {
        return top.getTasks().register(name, DucatTask.class, task -> {
            task.setGroup("verification");
            task.setDescription(description);
            task.setEnabled(!isSkipped());
            for (Project project : top.getAllprojects()) {
                task.dependsOn(project.getTasks().withType(Test.class));
            }
            task.dependsOn(top.provider(this::mainClasses));
            if (!isSkipped()) {
                task.dependsOn("ducatBinary");
                task.getBinary().set(top.provider(() -> binary.get()));
            }
            task.getStep().set(step);
            task.getFolder().set(top.getProjectDir());
            task.getModules().set(top.provider(() -> describe(GradleModel::describe)));
            task.getFlags().set(top.provider(this::reporting));
        });
    }

    /** Only what changes the data, so that a new gate runs no test again. */
    private Flags recording() {
        Flags flags = new Flags().each("scope", settings.getScope().get()).when(settings.getPerTest().getOrElse(false), "per-test");
        return flags.each("include", settings.getInclude().get()).each("exclude", settings.getExclude().get());
    }

    private List<String> reporting() {
        Flags flags = recording().each("min", settings.getMin().get()).each("formats", settings.getFormats().get());
        flags.each("ignore", settings.getIgnore().get()).one("diff", settings.getDiff().getOrNull());
        flags.one("baseline", top.getProviders().gradleProperty("ducat.baseline").orElse(settings.getBaseline()).getOrNull());
        flags.when(settings.getIncludeGenerated().getOrElse(false), "include-generated");
        flags.when(settings.getIgnoreAssertFailures().getOrElse(false), "ignore-assert-failures");
        for (Project project : top.getAllprojects()) {
            for (Test test : project.getTasks().withType(Test.class)) {
                // One that is excluded or off still has the data of an earlier build.
                if (test.getEnabled() && top.getGradle().getTaskGraph().hasTask(test)) {
                    flags.one("part", relative(partOf(test)));
                }
            }
        }
        return flags.one("reports", relative(top.getLayout().getBuildDirectory().dir("reports/ducat").get().getAsFile())).toList();
    }

    private List<Object> mainClasses() {
        List<Object> classes = new ArrayList<>();
        top.getAllprojects().forEach(project -> classes.addAll(GradleModel.mainClasses(project)));
        return classes;
    }

    private String describe(Function<Project, String> describer) {
        return top.getAllprojects().stream().map(describer).collect(Collectors.joining());
    }

    private static File partOf(Test test) {
        return test.getProject().getLayout().getBuildDirectory().dir("ducat/parts/" + test.getName()).get().getAsFile();
    }

    private String relative(File file) {
        return Flags.relative(top.getProjectDir(), file);
    }
}
