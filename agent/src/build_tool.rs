//! Recognises the JVM of a build tool, and what `ducat run` should know of the build.

use ducat_collector::Sighting;

/// The main classes and jars of build tools. They use libraries that may be the very project under test.
const BUILD_TOOLS: [&str; 6] = [
    "org.codehaus.plexus.classworlds",
    "MavenWrapperMain",
    "org.gradle.launcher",
    "sbt-launch",
    "xsbt.boot",
    "org.apache.tools.ant",
];

const GRADLE_CLIENTS: [&str; 4] =
    ["org.gradle.launcher.GradleMain", "gradle-cli-main", "GradleWrapperMain", "gradle-wrapper.jar"];

const GRADLE_INIT_SCRIPT: &str = "ducat-init-";

fn runs_one_of(command: &str, programs: &[&str]) -> bool {
    let main = command.split_once(" -").map_or(command, |(main, _)| main);
    programs.iter().any(|program| main.contains(program))
}

/// `command` is the main class or jar, with its arguments.
pub fn is_build_tool(command: &str) -> bool {
    runs_one_of(command, &BUILD_TOOLS) || runs_one_of(command, &GRADLE_CLIENTS)
}

pub fn sighting_at_start(command: &str) -> Option<Sighting> {
    (runs_one_of(command, &GRADLE_CLIENTS) && !command.contains(GRADLE_INIT_SCRIPT))
        .then_some(Sighting::UnpreparedGradle)
}

/// Maven loads a goal's class only to run it, whichever POM or profile has asked for that.
pub fn sighting_of_class(command: &str, name: &[u8]) -> Option<Sighting> {
    (name == b"org/jacoco/maven/AbstractJacocoMojo" && is_build_tool(command))
        .then_some(Sighting::JacocoPlugin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_runner_is_no_build_tool() {
        assert!(is_build_tool("org.codehaus.plexus.classworlds.launcher.Launcher test"));
        assert!(is_build_tool("/opt/my tools/sbt-launch.jar test"));
        assert!(is_build_tool("/shop/gradle/wrapper/gradle-wrapper.jar test"));
        assert!(!is_build_tool(
            "worker.org.gradle.process.internal.worker.GradleWorkerMain 'Test Executor 1'"
        ));
        assert!(!is_build_tool("junit.jar --select-package org.apache.tools.ant"));
    }
}
