package dev.ducat.model;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;

/** Describes one of Maven's projects. Plugins add source folders as they run, so it says more later in a build. */
public final class MavenModel {
    private static final String APACHE = "org.apache.maven.plugins:";

    private final Reflected session;
    private final Reflected project;
    private final Description description = new Description();

    private MavenModel(Object session, Object project) {
        this.session = new Reflected(session);
        this.project = new Reflected(project);
    }

    /** {@code hasRun} is asked about each execution of {@code surefire} and {@code failsafe}, by its id. */
    public static String describe(Object session, Object project, BiPredicate<String, String> hasRun) {
        MavenModel model = new MavenModel(session, project);
        if (model.project.call("getBasedir").value != null) {
            model.addFolders();
            model.addCompilers();
            model.addRunners("surefire", "test", hasRun);
            model.addRunners("failsafe", "integration-test", hasRun);
        }
        return model.description.toString();
    }

    /** The projects of the reactor, and those below the current folder that {@code -pl} has left out. */
    public static List<Object> projectsOf(Object mavenSession) {
        Reflected session = new Reflected(mavenSession);
        List<Object> projects = new ArrayList<>();
        session.call("getProjects").items().forEach(project -> projects.add(project.value));
        File top = session.call("getExecutionRootDirectory").file();
        for (Reflected project : session.call("getAllProjects").items()) {
            File folder = project.call("getBasedir").file();
            if (!projects.contains(project.value) && folder != null && top != null && folder.toPath().startsWith(top.toPath())) {
                projects.add(project.value);
            }
        }
        return projects;
    }

    private void addFolders() {
        Reflected build = project.call("getBuild");
        description.add("module", project.call("getBasedir").file());
        addPath("build-folder", build.call("getDirectory").text());
        addPath("classes", build.call("getOutputDirectory").text());
        addPath("other-output", build.call("getTestOutputDirectory").text());
        project.call("getCompileSourceRoots").items().forEach(root -> addPath("sources", root.text()));
        project.call("getTestCompileSourceRoots").items().forEach(root -> addPath("test-sources", root.text()));
        for (String getter : new String[] {"getResources", "getTestResources"}) {
            build.call(getter).items().forEach(resource -> addPath("resources", resource.call("getDirectory").text()));
        }
    }

    /** A compiler's execution may have folders of its own. */
    private void addCompilers() {
        String encoding = null;
        for (Reflected execution : executions(APACHE + "maven-compiler-plugin", "compile")) {
            values(execution, "compileSourceRoots").forEach(root -> addPath("sources", root));
            addPath("generated", element(execution, "generatedSourcesDirectory"));
            encoding = encoding != null ? encoding : element(execution, "encoding");
        }
        for (Reflected execution : executions("org.jetbrains.kotlin:kotlin-maven-plugin", "compile")) {
            values(execution, "sourceDirs").forEach(root -> addPath("sources", root));
        }
        encoding = encoding != null ? encoding : property("encoding");
        description.addEncoding(encoding != null ? encoding : property("project.build.sourceEncoding"));
    }

    private void addRunners(String runner, String goal, BiPredicate<String, String> hasRun) {
        for (Reflected execution : executions(APACHE + "maven-" + runner + "-plugin", goal)) {
            String id = execution.call("getId").text();
            description.add(runner, id);
            patterns(execution, "includes").forEach(pattern -> description.add("include", pattern));
            patterns(execution, "excludes").forEach(pattern -> description.add("exclude", pattern));
            description.add("has-run", String.valueOf(hasRun.test(runner, id)));
        }
    }

    /** Those of the element and of the file that its twin names, as in {@code includesFile}. */
    private List<String> patterns(Reflected execution, String name) {
        List<String> patterns = values(execution, name);
        String file = element(execution, name + "File");
        if (file != null && resolve(file).isFile()) {
            try {
                Files.readAllLines(resolve(file).toPath(), StandardCharsets.ISO_8859_1).forEach(line -> patterns.add(line.trim()));
            } catch (IOException unreadable) {
                throw new UncheckedIOException(unreadable);
            }
        }
        patterns.removeIf(pattern -> pattern.isEmpty() || pattern.startsWith("#"));
        return patterns;
    }

    /** Maven has merged the plugin's configuration into each of them. */
    private List<Reflected> executions(String plugin, String goal) {
        List<Reflected> executions = project.call("getPlugin", plugin).call("getExecutions").items();
        executions.removeIf(execution -> execution.call("getGoals").items().stream().noneMatch(it -> goal.equals(it.text())));
        return executions;
    }

    private static String element(Reflected execution, String name) {
        return execution.call("getConfiguration").call("getChild", name).call("getValue").text();
    }

    private static List<String> values(Reflected execution, String name) {
        List<String> values = new ArrayList<>();
        Reflected list = execution.call("getConfiguration").call("getChild", name);
        values.add(list.call("getValue").text());
        list.call("getChildren").items().forEach(child -> values.add(child.call("getValue").text()));
        values.removeIf(value -> value == null || value.isEmpty());
        return values;
    }

    private String property(String name) {
        Reflected[] sources = {session.call("getUserProperties"), session.call("getSystemProperties"), project.call("getProperties")};
        for (Reflected properties : sources) {
            String value = properties.call("getProperty", name).text();
            if (value != null) {
                return value;
            }
        }
        return null;
    }

    private void addPath(String key, String path) {
        if (path != null) {
            description.add(key, resolve(path));
        }
    }

    private File resolve(String path) {
        return new File(path).isAbsolute() ? new File(path) : new File(project.call("getBasedir").file(), path);
    }
}
