//! What a JVM met, which ducat explains to the user afterwards.
//!
//! Each is an empty file in the session's folder, so that a build script can leave one as well as the agent.

use crate::Session;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sighting {
    /// The build has JaCoCo's plugin.
    JacocoPlugin,
    /// A JVM took classes from an AOT cache, where no agent sees them.
    AotCache,
}

impl Sighting {
    fn file_name(self) -> &'static str {
        match self {
            Self::JacocoPlugin => "jacoco-plugin",
            Self::AotCache => "aot-cache",
        }
    }
}

impl Session {
    pub fn mark(&self, sighting: Sighting) {
        // This fails once the session is over, when nobody is left to tell.
        let _ = std::fs::write(self.folder().join(sighting.file_name()), "");
    }

    pub fn has_seen(&self, sighting: Sighting) -> bool {
        self.folder().join(sighting.file_name()).exists()
    }
}
