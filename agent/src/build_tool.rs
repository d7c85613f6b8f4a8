//! Recognises the JVM of a build tool or of a test runner.
//!
//! A `command` is the main class or jar with its arguments. A `command_line` also has the launcher and its options.

/// The main classes and jars of build tools. They use libraries that may be the very project under test.
const BUILD_TOOLS: [&str; 9] = [
    "org.codehaus.plexus.classworlds",
    "MavenWrapperMain",
    "org.gradle.launcher",
    "gradle-cli-main",
    "gradle-wrapper",
    "GradleWrapperMain",
    "sbt-launch",
    "xsbt.boot",
    "org.apache.tools.ant",
];

/// The main classes and jars of the JVMs in which build tools and users run tests.
const TEST_RUNNERS: [&str; 9] = [
    "surefirebooter",
    "surefire.booter",
    "GradleWorkerMain",
    "sbt.ForkMain",
    "taskdefs.optional.junit",
    "org.junit.",
    "junit-platform-console",
    "org.testng.TestNG",
    "org.scalatest.tools",
];

pub fn is_build_tool(command: &str) -> bool {
    names_build_tool(main_of(command))
}

pub fn is_test_runner(command: &str) -> bool {
    names_test_runner(main_of(command))
}

pub fn is_maven(command: &str) -> bool {
    ["org.codehaus.plexus.classworlds", "MavenWrapperMain"].iter().any(|main| main_of(command).contains(main))
}

/// Whether a build tool's client has started this JVM to stay: the server of sbt, or the daemon of Gradle or mvnd.
pub fn is_build_server(command: &str) -> bool {
    let is_daemon =
        ["org.gradle.launcher.daemon.", "org.mvndaemon."].iter().any(|main| command.starts_with(main));
    is_daemon || (is_build_tool(command) && command.split(' ').any(|word| word == "--detach-stdio"))
}

fn main_of(command: &str) -> &str {
    command.split_once(" -").map_or(command, |(main, _)| main)
}

pub fn names_build_tool(command_line: &str) -> bool {
    BUILD_TOOLS.iter().any(|tool| command_line.contains(tool))
}

pub fn names_test_runner(command_line: &str) -> bool {
    TEST_RUNNERS.iter().any(|runner| command_line.contains(runner))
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
