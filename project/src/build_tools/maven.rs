//! Maven, with Surefire and Failsafe.

use super::Launch;
use crate::arguments::Route;

/// JaCoCo would see ducat's probes, report nothing as covered, and fail the build's own gate.
const SKIP_JACOCO: &str = "-Djacoco.skip=true";

/// For a POM that sets `<skip>false</skip>`, which no property overrides.
const OPEN_JACOCO_GATE: &str = "-Djacoco.haltOnFailure=false";

/// Their values join the command line of each fork. Unlike `argLine`, POMs leave them free.
const FORK_OPTIONS: [&str; 2] = ["maven.surefire.debug", "maven.failsafe.debug"];

pub fn prepare(launch: &mut Launch) {
    prepare_environment(launch);
    // Where a POM says `${jacoco.skip}`, its own property beats MAVEN_OPTS, but not an argument.
    launch.add_options([SKIP_JACOCO]);
    if launch.route == Route::Arguments {
        // Unlike a word of MAVEN_OPTS, an argument has room for the options that let a fork write a CDS archive.
        let options = launch.options.join(" ");
        launch.add_options(FORK_OPTIONS.map(|property| format!("-D{property}={options}")));
    }
}

/// Also reaches a Maven that a script starts.
pub fn prepare_environment(launch: &mut Launch) {
    launch.append_to("MAVEN_OPTS", SKIP_JACOCO);
    launch.append_to("MAVEN_OPTS", OPEN_JACOCO_GATE);
    if launch.route == Route::Arguments {
        // With `forkCount=0` the tests run in Maven's own JVM.
        launch.append_agent_to("MAVEN_OPTS");
        for property in FORK_OPTIONS {
            launch.append_to("MAVEN_OPTS", format!("-D{property}={}", launch.agent));
        }
    }
}
