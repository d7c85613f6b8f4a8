//! sbt, which runs tests in its own JVM unless the build forks them.

use super::Launch;
use crate::arguments::Route;

pub fn prepare_environment(launch: &mut Launch) {
    if launch.route == Route::Arguments {
        launch.append_agent_to("SBT_OPTS");
    }
}
