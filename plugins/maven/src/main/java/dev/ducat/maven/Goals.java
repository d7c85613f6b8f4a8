package dev.ducat.maven;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.maven.execution.MavenSession;

/** Tells how far a build was asked to go. */
final class Goals {
    private static final List<String> PHASES_FROM_TEST = Arrays.asList(
        "test", "prepare-package", "package", "pre-integration-test", "integration-test", "post-integration-test",
        "verify", "install", "deploy");

    private Goals() {}

    /** {@code phase} is {@code test} or a later one. */
    static boolean reach(MavenSession session, String phase) {
        List<String> goals = new ArrayList<>(session.getGoals());
        if (goals.isEmpty()) {
            goals.addAll(Arrays.asList(String.valueOf(session.getTopLevelProject().getDefaultGoal()).split("\\s+")));
        }
        return !Collections.disjoint(goals, PHASES_FROM_TEST.subList(PHASES_FROM_TEST.indexOf(phase), PHASES_FROM_TEST.size()));
    }
}
