//! sbt, which runs tests in its own JVM unless the build forks them.

use super::launch::{Launch, Route, Setup};

pub fn prepare_environment(launch: &mut Launch, setup: &Setup) {
    if setup.route == Route::Arguments {
        launch.append_agent_to("SBT_OPTS", setup);
    }
}
