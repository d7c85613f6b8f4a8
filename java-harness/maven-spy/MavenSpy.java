package dev.ducat.model;

import java.io.IOException;
import java.util.IdentityHashMap;
import java.util.Map;
import javax.inject.Named;
import org.apache.maven.eventspy.EventSpy;

/**
 * The extension by which {@code ducat run} hears what Maven knows. It describes all projects as the build starts, and
 * each one again whenever a goal has changed it. It changes nothing in the build.
 */
@Named("ducat-model")
public final class MavenSpy implements EventSpy {
    private final Map<Object, String> latest = new IdentityHashMap<>();
    private String whole;

    @Override
    public void init(Context context) {}

    /** Under {@code -T} events come from several threads. */
    @Override
    public synchronized void onEvent(Object any) throws IOException {
        Reflected event = new Reflected(any);
        Object session = event.call("getSession").value;
        String type = session == null ? "" : String.valueOf(event.call("getType").text());
        if (type.equals("SessionStarted")) {
            StringBuilder text = new StringBuilder();
            for (Object project : MavenModel.projectsOf(session)) {
                latest.put(project, MavenModel.describe(session, project, (runner, id) -> false));
                text.append(latest.get(project));
            }
            whole = text.toString();
            Description.publish(whole, "", true);
        } else if (whole != null && (type.equals("MojoSucceeded") || type.equals("MojoFailed"))) {
            Reflected project = event.call("getProject");
            Reflected mojo = event.call("getMojoExecution");
            String text = MavenModel.describe(session, project.value, (runner, id) -> hasRunTests(project, mojo, runner, id));
            if (!text.equals(latest.put(project.value, text))) {
                Description.publish(whole, text, true);
            }
        }
    }

    private static boolean hasRunTests(Reflected project, Reflected mojo, String runner, String id) {
        return ("maven-" + runner + "-plugin").equals(mojo.call("getArtifactId").text())
            && id.equals(mojo.call("getExecutionId").text())
            && project.call("getBuild").call("getTestOutputDirectory").file().isDirectory();
    }

    @Override
    public void close() {}
}
