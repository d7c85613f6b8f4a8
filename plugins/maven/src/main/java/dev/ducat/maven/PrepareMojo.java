package dev.ducat.maven;

import dev.ducat.plugin.Binary.Failure;
import dev.ducat.plugin.Flags;
import dev.ducat.plugin.Platform;
import java.io.File;
import java.util.List;
import javax.inject.Inject;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResolutionException;

/** Gives the agent to the forks of Surefire and Failsafe. A setting that is absent comes from ducat.toml. */
@Mojo(name = "prepare", defaultPhase = LifecyclePhase.PROCESS_TEST_CLASSES, threadSafe = true)
public final class PrepareMojo extends AbstractMojo {
    /** The id of the execution that only starts the run. */
    static final String BEFORE_CLEAN = "ducat-start";

    /** The gates, as in {@code all-uses=80, class:line=60}. */
    @Parameter(property = "ducat.min")
    private List<String> min;

    /** The reports to write. By default, {@code html}. */
    @Parameter(property = "ducat.formats")
    private List<String> formats;

    /** What to record besides method scope. Reports and gates are in the first. */
    @Parameter(property = "ducat.scope")
    private List<String> scope;

    /** Measures only the classes whose names or paths match, as in {@code shop.*} or {@code shop/**}. */
    @Parameter(property = "ducat.include")
    private List<String> include;

    /** Leaves out the classes whose names or paths match. */
    @Parameter(property = "ducat.exclude")
    private List<String> exclude;

    /** Counts the classes whose sources the build has generated. */
    @Parameter(property = "ducat.includeGenerated")
    private boolean includeGenerated;

    /** Leaves classes or methods out of the totals, as in {@code *.toString}. */
    @Parameter(property = "ducat.ignore")
    private List<String> ignore;

    /** Leaves out of the totals what only a failing {@code assert} reaches. */
    @Parameter(property = "ducat.ignoreAssertFailures")
    private boolean ignoreAssertFailures;

    /** Records which tests cover each pair and line. */
    @Parameter(property = "ducat.perTest")
    private boolean perTest;

    /** Also measures the JVMs that tests start. Each then prints "Picked up JAVA_TOOL_OPTIONS" on stderr. */
    @Parameter(property = "ducat.childJvms")
    private boolean childJvms;

    /** Adds to the stored data, and does not replace it. */
    @Parameter(property = "ducat.append")
    private boolean append;

    /** Counts only what has changed since this git revision. */
    @Parameter(property = "ducat.diff")
    private String diff;

    /** Fails on gaps that this file or data folder lacks. A relative path starts where Maven does. */
    @Parameter(property = "ducat.baseline")
    private String baseline;

    /** Writes today's gaps to the baseline's file. */
    @Parameter(property = "ducat.updateBaseline")
    private boolean updateBaseline;

    /** A binary of the plugin's version, to use in place of the one in the plugin repositories. */
    @Parameter(property = "ducat.binary")
    private File binary;

    /** Leaves the module out: its tests are not measured, and its classes do not count. */
    @Parameter(property = "ducat.skip")
    private boolean skip;

    @Parameter(defaultValue = "${plugin.version}", readonly = true)
    private String version;

    @Parameter(defaultValue = "${session}", readonly = true)
    private MavenSession session;

    @Parameter(defaultValue = "${project}", readonly = true)
    private MavenProject module;

    @Parameter(defaultValue = "${mojoExecution.executionId}", readonly = true)
    private String execution;

    @Inject
    private RepositorySystem repositories;

    @Override
    public void execute() throws MojoFailureException {
        try {
            prepare(Measurement.of(session).orElseThrow(() -> new Failure(Measurement.NO_EXTENSION)));
        } catch (Failure failure) {
            throw new MojoFailureException(failure.getMessage());
        }
    }

    private void prepare(Measurement measurement) throws Failure {
        if (skip || !measurement.modules.contains(module) || Runners.willSkip(session, module)) {
            return;
        }
        File folder = new File(session.getExecutionRootDirectory());
        String option;
        try {
            option = measurement.agentOption(this::findBinary, folder, flags(folder));
        } catch (Failure failure) {
            if (BEFORE_CLEAN.equals(execution)) {
                // The settings may name folders that the build has yet to make. The next execution tries again.
                return;
            }
            throw failure;
        }
        if (BEFORE_CLEAN.equals(execution)) {
            return;
        }
        module.getProperties().setProperty("ducat.agent", option);
        for (String runner : Runners.NAMES) {
            giveAgent(runner, option);
        }
    }

    private List<String> flags(File folder) {
        Flags flags = new Flags().each("min", min).each("formats", formats).each("scope", scope).each("ignore", ignore);
        flags.each("include", include).each("exclude", exclude).when(perTest, "per-test").one("diff", diff);
        flags.when(includeGenerated, "include-generated").when(ignoreAssertFailures, "ignore-assert-failures");
        flags.when(childJvms, "child-jvms").when(append, "append");
        flags.one("baseline", baseline).when(updateBaseline, "update-baseline");
        MavenProject top = session.getTopLevelProject();
        File target = top.isExecutionRoot() ? new File(top.getBuild().getDirectory()) : new File(folder, "target");
        return flags.one("reports", Flags.relative(folder, new File(target, "site/ducat"))).toList();
    }

    /** A runner puts its debug property on the command line of each fork. Unlike argLine, POMs leave that free. */
    private void giveAgent(String runner, String option) {
        String property = "maven." + runner + ".debug", plugin = Runners.plugin(runner);
        boolean isInArgLine = false;
        for (Object configuration : Poms.configurations(module, plugin)) {
            String argLine = Poms.setting(session, module, configuration, "argLine", "argLine");
            String debug = Poms.setting(session, module, configuration, "debugForkedProcess", property);
            if ("0".equals(Poms.setting(session, module, configuration, "forkCount", "forkCount"))) {
                warn(plugin, "forkCount is 0. Set it to 1, or measure with `ducat run -- mvn verify`.");
            } else if (argLine != null && argLine.contains("{ducat.agent}")) {
                isInArgLine = true;
            } else if (debug != null && !debug.equals(option)) {
                warn(plugin, "debugForkedProcess or " + property + " is set. Remove it, or add @{ducat.agent} to argLine.");
            }
        }
        if (!isInArgLine && module.getProperties().getProperty(property) == null) {
            module.getProperties().setProperty(property, option);
        }
    }

    private void warn(String plugin, String cause) {
        getLog().warn("ducat cannot measure " + plugin + " in " + module.getArtifactId() + ", since " + cause);
    }

    private File findBinary() throws Failure {
        if (binary != null) {
            return binary;
        }
        DefaultArtifact artifact = new DefaultArtifact("dev.ducat", "ducat", Platform.classifier(), "exe", version);
        try {
            ArtifactRequest request = new ArtifactRequest(artifact, module.getRemotePluginRepositories(), null);
            File file = repositories.resolveArtifact(session.getRepositorySession(), request).getArtifact().getFile();
            file.setExecutable(true, false);
            return file;
        } catch (ArtifactResolutionException absent) {
            throw new Failure(Platform.noBinary("-D") + "\n" + absent.getMessage());
        }
    }
}
