//! What a JVM of a run met, which ducat needs to know afterwards.
//!
//! Each marker is an empty file in the session's folder, so that a build script can leave one as well as the agent.

use std::fs::File;
use std::path::PathBuf;

use super::Session;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Marker {
    /// A JVM is about to end this process on purpose, as a test does with `Process.destroy`.
    Destroyed { process: u32 },
    /// A signal has ended a JVM whose parent may have meant that, or may have been waiting for it.
    Signal,
    /// This process is a build tool's server, which stays when its client has had all that it asked for.
    BuildServer { process: u32 },
}

impl Session {
    fn file_of(&self, marker: Marker) -> PathBuf {
        match marker {
            Marker::Signal => self.folder().join("signal"),
            Marker::Destroyed { process } => self.folder().join(format!("destroyed-{process}")),
            Marker::BuildServer { process } => self.folder().join(format!("build-server-{process}")),
        }
    }

    /// Only a run keeps markers.
    pub fn mark(&self, marker: Marker) {
        if self.is_run() {
            // This fails once the session is over, when nobody is left to tell.
            let _ = File::create_new(self.file_of(marker));
        }
    }

    pub fn has_marker(&self, marker: Marker) -> bool {
        self.file_of(marker).exists()
    }
}
