//! What a run has to say besides its figures.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

/// Something about a run that its figures do not show.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Note {
    /// The run may have covered more than the data has, for this reason.
    Incomplete(String),
    Warning(String),
    /// A class of the project's name came from elsewhere. This matters only if nothing was measured.
    LoadedElsewhere {
        class: String,
        location: String,
    },
    /// Merged runs had different builds of this class.
    Differs {
        class: String,
    },
    /// State scope did not find this class, and took its methods to change nothing.
    MissingClass(String),
    /// A glob of the setting `include` or `exclude` matched no class.
    IdleGlob {
        setting: String,
        glob: String,
    },
}

impl fmt::Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Incomplete(reason) => write!(out, "the run is incomplete: {reason}"),
            Self::Warning(text) => out.write_str(text),
            Self::LoadedElsewhere { class, location } => {
                write!(out, "{class} was loaded from {location}, not from the project's classes")
            }
            Self::Differs { class } => write!(out, "{class} differs between the merged runs"),
            Self::MissingClass(class) => write!(out, "{class} is not on the class path"),
            Self::IdleGlob { setting, glob } => write!(
                out,
                "{setting} `{glob}` matches no class. Give a name, as in 'shop.*', or a path, as in '**/shop/**'."
            ),
        }
    }
}

/// Why a JVM's coverage is missing, or may be less than that of a whole run.
///
/// A session's status file has a byte for each, in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, VariantArray)]
pub enum JvmProblem {
    /// It could not create its journal, or read the session's settings.
    CannotRecord,
    Panic,
    /// A signal ended it, which was not the way in which a test or a script stops its server.
    Signal,
    /// It took classes of the project from an archive, already linked, where no agent sees them.
    LinkedClasses,
    /// It wrote a CDS archive, and so ran without the agent.
    WritesArchive,
    /// A build tool started it to write a CDS archive, and not to run tests.
    BuildStepWritesArchive,
    /// The JVM of a build tool or of a JDK tool wrote a CDS archive. Tests seldom run there.
    ToolWritesArchive,
}

const ARCHIVE_REMEDY: &str = "To measure it, leave out -XX:ArchiveClassesAtExit, -XX:+AutoCreateSharedArchive \
    or -XX:AOTCacheOutput.";

impl JvmProblem {
    pub const ALL: &[Self] = Self::VARIANTS;

    /// What a report says of it.
    pub fn note(self) -> Note {
        let incomplete = |reason: &str| Note::Incomplete(reason.into());
        let archive = |jvm| format!("{jvm} wrote a CDS archive, which it cannot do while it is measured.");
        match self {
            Self::CannotRecord => incomplete("a JVM could not record. The disk may be full."),
            Self::Panic => incomplete("ducat's agent had an internal error in a JVM. Please report it."),
            Self::Signal => incomplete("a signal ended a JVM early. What it covered until then was kept."),
            Self::LinkedClasses => incomplete(
                "a JVM took classes of the project, already linked, from an archive, where they cannot be \
                 measured. Leave out -XX:AOTCache or -XX:SharedArchiveFile.",
            ),
            Self::WritesArchive => Note::Incomplete(format!("{} {ARCHIVE_REMEDY}", archive("a JVM"))),
            Self::BuildStepWritesArchive => {
                Note::Warning(format!("{} What it ran does not count.", archive("a step of the build")))
            }
            Self::ToolWritesArchive => {
                Note::Warning(format!("{} {ARCHIVE_REMEDY}", archive("a tool's own JVM")))
            }
        }
    }
}
