//! The file in which a session's JVMs count their journals and say what went wrong.
//!
//! It has its full size before any JVM starts, so it can be written on a disk that has no room for a journal.
//!
//! ```text
//! the header of a data file    journals: u32 (little-endian)    a byte for each kind of trouble
//! ```

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use crate::other_users::{raise_alarm, share_like};
use crate::{Note, Session, frames};

pub(crate) const STATUS: &str = "status.bin";

const JOURNALS_AT: usize = 8;
const TROUBLES_AT: usize = 12;
const SIZE: usize = 64;

/// Why a JVM's coverage is missing, or may be less than that of a whole run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trouble {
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

impl Trouble {
    const ALL: [Self; 7] = [
        Self::CannotRecord,
        Self::Panic,
        Self::Signal,
        Self::LinkedClasses,
        Self::WritesArchive,
        Self::BuildStepWritesArchive,
        Self::ToolWritesArchive,
    ];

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

pub(crate) struct Status {
    pub journals: usize,
    pub troubles: Vec<Trouble>,
}

impl Session {
    fn status_path(&self) -> PathBuf {
        self.folder().join(STATUS)
    }

    /// Keeps one that is there.
    pub(crate) fn create_status(&self) -> io::Result<()> {
        let mut bytes = frames::header();
        bytes.resize(SIZE, 0);
        match File::create_new(self.status_path()) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => return Ok(()),
            file => file?.write_all(&bytes)?,
        }
        share_like(&self.status_path(), self.folder());
        Ok(())
    }

    pub(crate) fn status(&self) -> Option<Status> {
        let bytes: [u8; SIZE] = fs::read(self.status_path()).ok()?.try_into().ok()?;
        let journals = u32::from_le_bytes(*bytes[JOURNALS_AT..].first_chunk()?) as usize;
        let troubles = Trouble::ALL.into_iter().filter(|&it| bytes[TROUBLES_AT + it as usize] != 0).collect();
        bytes.starts_with(&frames::header()).then_some(Status { journals, troubles })
    }

    /// A JVM that may not write to the session raises the alarm instead.
    pub fn report(&self, trouble: Trouble) {
        let write = || {
            let mut file = File::options().write(true).open(self.status_path())?;
            file.seek(SeekFrom::Start((TROUBLES_AT + trouble as usize) as u64))?;
            file.write_all(&[1])
        };
        // Once the session is over, nobody is left to tell.
        let has_failed = write().is_err_and(|error| error.kind() != io::ErrorKind::NotFound);
        if has_failed && matches!(trouble.note(), Note::Incomplete(_)) {
            raise_alarm();
        }
    }

    pub(crate) fn count_journal(&self) -> io::Result<()> {
        let mut file = File::options().read(true).write(true).open(self.status_path())?;
        // Without locks the count can be too low, which raises no false alarm.
        let _ = file.lock();
        let mut count = [0; 4];
        file.seek(SeekFrom::Start(JOURNALS_AT as u64))?;
        file.read_exact(&mut count)?;
        file.seek(SeekFrom::Start(JOURNALS_AT as u64))?;
        file.write_all(&u32::from_le_bytes(count).saturating_add(1).to_le_bytes())
    }
}
