package dev.ducat.maven;

import java.util.ArrayList;
import java.util.List;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Reads the settings of plugins that are not running. */
final class Poms {
    private Poms() {}

    /** As Maven would give it to the plugin: the element, or else the property. Null if there is neither. */
    static String setting(MavenSession session, MavenProject module, Object configuration, String element, String property) {
        Xpp3Dom child = configuration == null ? null : ((Xpp3Dom) configuration).getChild(element);
        if (child != null && child.getValue() != null) {
            return child.getValue().trim();
        }
        return session.getUserProperties().getProperty(
            property, session.getSystemProperties().getProperty(property, module.getProperties().getProperty(property)));
    }

    /** That of each execution of one of Maven's own plugins. */
    static List<Object> configurations(MavenProject module, String artifact) {
        Plugin plugin = module.getPlugin("org.apache.maven.plugins:" + artifact);
        List<Object> configurations = new ArrayList<>();
        if (plugin != null) {
            plugin.getExecutions().forEach(execution -> configurations.add(execution.getConfiguration()));
        }
        return configurations;
    }
}
