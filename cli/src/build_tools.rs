//! Gets the agent into the JVMs of a command.

use std::ffi::OsString;
use std::process::Command;

use ducat_project::Project;

use crate::platform;

pub struct Launch {
    pub command: Command,
    /// What the user should know about changes to their build.
    pub notices: Vec<String>,
}

pub fn prepare(words: &[OsString], agent_option: &str, project: &Project) -> Launch {
    let mut launch = Launch { command: platform::command(&words[0]), notices: Vec::new() };
    launch.command.args(&words[1..]);
    launch.append_to("JAVA_TOOL_OPTIONS", agent_option);
    // JaCoCo would see ducat's probes, report nothing as covered, and fail the build's own gate.
    launch.append_to("MAVEN_OPTS", "-Djacoco.skip=true");
    let mentions_jacoco =
        |pom| std::fs::read(pom).is_ok_and(|text| text.windows(6).any(|it| it == b"jacoco"));
    if project.modules.iter().any(|module| mentions_jacoco(module.join("pom.xml"))) {
        launch
            .notices
            .push("JaCoCo is skipped in this run, since two tools cannot measure one class.".into());
    }
    launch
}

impl Launch {
    fn append_to(&mut self, variable: &str, option: &str) {
        let mut options = std::env::var_os(variable).unwrap_or_default();
        options.push(if options.is_empty() { "" } else { " " });
        options.push(option);
        self.command.env(variable, options);
    }
}
