package dev.ducat.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Binds the plugin's goals in every module, so that a POM needs no executions. */
@Named("ducat")
@Singleton
public final class Binder extends AbstractMavenLifecycleParticipant {
    static final Logger LOG = LoggerFactory.getLogger("ducat");

    private static final String PLUGIN = "dev.ducat:ducat-maven-plugin";

    @Override
    public void afterProjectsRead(MavenSession session) {
        MavenProject lead = leadOf(session);
        List<MavenProject> measured = new ArrayList<>();
        // Under `ducat run` the JVMs have the agent already.
        if (lead != null && System.getenv("DUCAT_AGENT") == null) {
            Plugin plugin = lead.getPlugin(PLUGIN);
            for (MavenProject module : session.getProjects()) {
                Plugin own = module.getPlugin(PLUGIN);
                String skip = Poms.setting(session, module, own == null ? null : own.getConfiguration(), "skip", "ducat.skip");
                if (!Boolean.parseBoolean(skip)) {
                    bind(module, plugin, Goals.reach(session, "test"));
                    measured.add(module);
                }
            }
            bypassBuildCache(session, measured);
        }
        Measurement.begin(session, measured);
    }

    /** A build that stops before {@code verify}, or fails, keeps what its tests covered. No other ends unjudged. */
    @Override
    public void afterSessionEnd(MavenSession session) throws MavenExecutionException {
        Optional<String> failure = Measurement.of(session).flatMap(Measurement::end);
        if (failure.isPresent()) {
            throw new MavenExecutionException(failure.get(), (File) null);
        }
    }

    /** A module that Maven's build cache restores runs no tests, and the cache has none of its coverage. */
    private static void bypassBuildCache(MavenSession session, List<MavenProject> measured) {
        if (!measured.stream().allMatch(module -> Runners.willSkip(session, module))) {
            measured.forEach(module -> module.getProperties().setProperty("maven.build.cache.skipCache", "true"));
        }
    }

    /** There is one report, so one configuration counts: that of the top module, or else of the first that has one. */
    private static MavenProject leadOf(MavenSession session) {
        List<MavenProject> modules = new ArrayList<>(session.getProjects());
        modules.add(0, session.getTopLevelProject());
        return modules.stream().filter(module -> module.getPlugin(PLUGIN) != null).findFirst().orElse(null);
    }

    private static void bind(MavenProject module, Plugin lead, boolean willTest) {
        Plugin plugin = module.getPlugin(PLUGIN);
        if (plugin == null) {
            plugin = lead.clone();
            module.getBuild().addPlugin(plugin);
            module.getBuild().flushPluginMap();
        } else if (!withoutSkip(plugin).equals(withoutSkip(lead))) {
            LOG.warn("ducat: {} has a configuration of its own, which is not used. Move it to the top POM.", module.getArtifactId());
        }
        List<PluginExecution> executions = new ArrayList<>();
        executions.add(execution("ducat-prepare", "prepare", lead));
        executions.add(execution("ducat-report", "report", lead));
        if (willTest) {
            // A run that has started keeps its data folder safe from `clean`.
            PluginExecution start = execution(PrepareMojo.BEFORE_CLEAN, "prepare", lead);
            start.setPhase("pre-clean");
            executions.add(start);
        }
        if (plugin.getExecutions().stream().anyMatch(it -> !it.getId().startsWith("ducat-"))) {
            LOG.warn("ducat: the plugin's executions in {} are not used. Move their configuration up to the plugin.", module.getArtifactId());
        }
        plugin.setExecutions(executions);
        plugin.flushExecutionMap();
    }

    private static PluginExecution execution(String id, String goal, Plugin lead) {
        PluginExecution execution = new PluginExecution();
        execution.setId(id);
        execution.addGoal(goal);
        execution.setConfiguration(withoutSkip(lead));
        return execution;
    }

    private static Xpp3Dom withoutSkip(Plugin plugin) {
        Xpp3Dom copy = new Xpp3Dom("configuration");
        if (plugin.getConfiguration() != null) {
            for (Xpp3Dom child : ((Xpp3Dom) plugin.getConfiguration()).getChildren()) {
                if (!child.getName().equals("skip")) {
                    copy.addChild(new Xpp3Dom(child));
                }
            }
        }
        return copy;
    }
}
