package dev.ducat.model;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Describes Gradle's projects, once their scripts have run. */
public final class GradleModel {
    private final Reflected project;
    private final Description description = new Description();

    private GradleModel(Reflected project) {
        this.project = project;
        description.add("module", project.call("getProjectDir").file());
        description.add("build-folder", project.call("getLayout").call("getBuildDirectory").call("getAsFile").call("get").file());
    }

    /**
     * The projects at and below the folder that the build was started in. {@code configured} has them by their paths,
     * since with isolated projects one that is reached through another tells only its path and folder.
     */
    public static String describeBuild(Object build, Map<String, Object> configured) {
        Reflected gradle = new Reflected(build);
        Reflected top = gradle.call("getRootProject");
        File current = gradle.call("getStartParameter").call("getCurrentDir").file();
        for (Reflected project : top.call("getAllprojects").items()) {
            if (current.equals(project.call("getProjectDir").file())) {
                top = project;
            }
        }
        StringBuilder text = new StringBuilder();
        Description others = new Description();
        for (Reflected project : top.call("getAllprojects").items()) {
            Object own = configured.get(project.call("getPath").text());
            if (own == null) {
                others.add("undescribed", project.call("getProjectDir").file());
            } else {
                text.append(describeIfPossible(own));
            }
        }
        gradle.call("getIncludedBuilds").items().forEach(included -> others.add("undescribed", included.call("getProjectDir").file()));
        return text.append(others).toString();
    }

    /** Leaves a project to ducat's discovery if it cannot tell its folders yet. */
    public static String describeIfPossible(Object project) {
        try {
            return describe(project);
        } catch (RuntimeException refused) {
            Description description = new Description();
            description.add("undescribed", new Reflected(project).call("getProjectDir").file());
            return description.toString();
        }
    }

    public static String describe(Object project) {
        GradleModel model = new GradleModel(new Reflected(project));
        model.addClasses();
        model.addSourceSets();
        model.addKotlinTargets();
        model.addCompiler();
        return model.description.toString();
    }

    /** Only where the main classes are, which is all that the agent needs. */
    public static String describeClasses(Object project) {
        GradleModel model = new GradleModel(new Reflected(project));
        model.addClasses();
        return model.description.toString();
    }

    /** A {@code Test} task that has run. It may not be asked for its project while it executes. */
    public static String describeRunner(Object project, Object test) {
        Reflected task = new Reflected(test);
        Description description = new GradleModel(new Reflected(project)).description;
        description.add("test-task", task.call("getName").text());
        task.call("getIncludes").items().forEach(pattern -> description.add("include", pattern.text()));
        task.call("getExcludes").items().forEach(pattern -> description.add("exclude", pattern.text()));
        description.add("has-run", "true");
        return description.toString();
    }

    /** The file collections of a project's main classes. A task that depends on them has them compiled. */
    public static List<Object> mainClasses(Object gradleProject) {
        Reflected project = new Reflected(gradleProject);
        List<Object> classes = new ArrayList<>();
        classes.add(extension(project, "sourceSets").call("findByName", "main").call("getOutput").call("getClassesDirs").value);
        for (Reflected compilation : kotlinCompilations(project)) {
            if (isMain(compilation)) {
                classes.add(compilation.call("getOutput").call("getClassesDirs").value);
            }
        }
        classes.removeIf(collection -> collection == null);
        return classes;
    }

    private static Reflected extension(Reflected project, String name) {
        return project.call("getExtensions").call("findByName", name);
    }

    /** Those of Kotlin Multiplatform's targets for the JVM, whatever their names. */
    private static List<Reflected> kotlinCompilations(Reflected project) {
        List<Reflected> compilations = new ArrayList<>();
        for (Reflected target : extension(project, "kotlin").call("getTargets").items()) {
            if ("jvm".equals(target.call("getPlatformType").text())) {
                compilations.addAll(target.call("getCompilations").items());
            }
        }
        return compilations;
    }

    private static boolean isMain(Reflected named) {
        return "main".equals(named.call("getName").text());
    }

    private void addClasses() {
        mainClasses(project.value).forEach(classes -> addAll("classes", new Reflected(classes)));
    }

    private void addSourceSets() {
        List<String> ofKotlin = new ArrayList<>();
        kotlinCompilations(project).forEach(it -> ofKotlin.add(it.call("getDefaultSourceSet").call("getName").text()));
        for (Reflected set : extension(project, "sourceSets").items()) {
            String name = set.call("getName").text();
            boolean isMain = isMain(set) || ofKotlin.contains(name) && name.endsWith("Main");
            List<File> resources = foldersOf(set.call("getResources"));
            List<File> sources = foldersOf(set.call("getAllSource"));
            sources.removeAll(resources);
            sources.addAll(foldersOf(set.call("getAllJava")));
            sources.forEach(folder -> description.add(isMain ? "sources" : "test-sources", folder));
            resources.forEach(folder -> description.add("resources", folder));
            description.add("other-output", set.call("getOutput").call("getResourcesDir").file());
            if (!isMain) {
                addAll("other-output", set.call("getOutput").call("getClassesDirs"));
            }
        }
    }

    private void addKotlinTargets() {
        for (Reflected compilation : kotlinCompilations(project)) {
            for (Reflected set : compilation.call("getAllKotlinSourceSets").items()) {
                String key = isMain(compilation) ? "sources" : "test-sources";
                foldersOf(set.call("getKotlin")).forEach(folder -> description.add(key, folder));
                foldersOf(set.call("getResources")).forEach(folder -> description.add("resources", folder));
            }
            description.add("other-output", compilation.call("getOutput").call("getResourcesDir").file());
            if (!isMain(compilation)) {
                addAll("other-output", compilation.call("getOutput").call("getClassesDirs"));
            }
        }
    }

    private void addCompiler() {
        Reflected options = project.call("getTasks").call("findByName", "compileJava").call("getOptions");
        description.addEncoding(options.call("getEncoding").text());
        description.add("generated", options.call("getGeneratedSourceOutputDirectory").call("getLocationOnly").call("getOrNull").file());
        addAll("generated", extension(project, "idea").call("getModule").call("getGeneratedSourceDirs"));
    }

    private void addAll(String key, Reflected files) {
        files.items().forEach(file -> description.add(key, file.file()));
    }

    private static List<File> foldersOf(Reflected sourceDirectorySet) {
        List<File> folders = new ArrayList<>();
        try {
            sourceDirectorySet.call("getSrcDirs").items().forEach(folder -> folders.add(folder.file()));
        } catch (IllegalStateException notYetKnown) {
            // One of them is the result of a task that has not run. ducat then searches the module for sources.
            folders.clear();
        }
        return folders;
    }
}
