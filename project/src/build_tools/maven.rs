//! Maven, with Surefire and Failsafe.

use super::launch::{Launch, Route, Setup};

/// The properties whose values join the command line of each fork. Unlike `argLine`, POMs leave them free.
const FORK_OPTIONS: [&str; 2] = ["maven.surefire.debug", "maven.failsafe.debug"];

pub fn prepare(launch: &mut Launch, setup: &Setup) {
    prepare_environment(launch, setup);
    if setup.route == Route::Arguments {
        // Unlike a word of MAVEN_OPTS, an argument has room for the options that let a fork write a CDS archive.
        let options = setup.agent_options.join(" ");
        launch.add_options(FORK_OPTIONS.map(|property| format!("-D{property}={options}")));
    }
}

/// Also reaches a Maven that a script starts.
pub fn prepare_environment(launch: &mut Launch, setup: &Setup) {
    if setup.route == Route::Arguments {
        // With `forkCount=0` the tests run in Maven's own JVM.
        launch.append_agent_to("MAVEN_OPTS", setup);
        for property in FORK_OPTIONS {
            launch.append_to("MAVEN_OPTS", &format!("-D{property}={}", setup.agent_option), setup);
        }
    }
}
