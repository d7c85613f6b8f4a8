//! Maven, with Surefire and Failsafe.

use super::launch::{Launch, Route, Setup};

/// JaCoCo would see ducat's probes, report nothing as covered, and fail the build's own gate.
const SKIP_JACOCO: &str = "-Djacoco.skip=true";

/// For a POM that sets `<skip>false</skip>`, which no property overrides.
const OPEN_JACOCO_GATE: &str = "-Djacoco.haltOnFailure=false";

/// The properties whose values join the command line of each fork. Unlike `argLine`, POMs leave them free.
const FORK_OPTIONS: [&str; 2] = ["maven.surefire.debug", "maven.failsafe.debug"];

pub fn prepare(launch: &mut Launch, setup: &Setup) {
    prepare_environment(launch, setup);
    // Where a POM says `${jacoco.skip}`, its own property beats MAVEN_OPTS, but not an argument.
    launch.add_options([SKIP_JACOCO]);
    if setup.route == Route::Arguments {
        // Unlike a word of MAVEN_OPTS, an argument has room for the options that let a fork write a CDS archive.
        let options = setup.agent_options.join(" ");
        launch.add_options(FORK_OPTIONS.map(|property| format!("-D{property}={options}")));
    }
}

/// Also reaches a Maven that a script starts.
pub fn prepare_environment(launch: &mut Launch, setup: &Setup) {
    launch.append_to("MAVEN_OPTS", SKIP_JACOCO, setup);
    launch.append_to("MAVEN_OPTS", OPEN_JACOCO_GATE, setup);
    if setup.route == Route::Arguments {
        // With `forkCount=0` the tests run in Maven's own JVM.
        launch.append_agent_to("MAVEN_OPTS", setup);
        for property in FORK_OPTIONS {
            launch.append_to("MAVEN_OPTS", &format!("-D{property}={}", setup.agent_option), setup);
        }
    }
}
