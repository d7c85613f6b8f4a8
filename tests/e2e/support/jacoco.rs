//! JaCoCo's agent and command line.

use std::path::PathBuf;

use super::{Run, Sandbox, maven};

fn jars() -> Vec<PathBuf> {
    maven::jars(&["org.jacoco:org.jacoco.agent:0.8.16:runtime", "org.jacoco:org.jacoco.cli:0.8.16:nodeps"])
}

pub fn agent() -> PathBuf {
    jars().remove(0)
}

/// It writes `jacoco.exec`.
pub fn agent_option() -> String {
    format!("-javaagent:{}", agent().display())
}

/// Runs a command, and gives what it printed.
pub fn cli(sandbox: &Sandbox, arguments: &[&str]) -> String {
    sandbox.java_for_tool().arg("-jar").arg(&jars()[1]).args(arguments).run().succeeds().stdout
}
