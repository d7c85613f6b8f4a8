//! A JVM's two files in a session, and what they tell of its process.
//!
//! The journal is a data file that only grows. The ring holds the latest hits, until they are moved to the journal.

mod replay;
mod ring;
mod timeline;

pub(crate) use replay::{JvmState, replay};
pub(crate) use ring::Ring;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const JOURNAL: &str = "journal";
const RING: &str = "ring";

/// The journal of one JVM. Its name is `START-PID.journal`. That sorts by age, and the process id alone repeats
/// across containers.
pub(crate) struct Journal {
    pub path: PathBuf,
    pub process: u32,
}

impl Journal {
    pub fn of_this_process(session: &Path) -> Self {
        let started = timestamp(SystemTime::now());
        let process = std::process::id();
        Self { path: session.join(format!("{started}-{process}.{JOURNAL}")), process }
    }

    /// The journal that a file is, or is the ring of. `None` if ducat gives no file that name.
    pub fn of_file(file: &Path) -> Option<Self> {
        let (stem, extension) = file.file_name()?.to_str()?.split_once('.')?;
        let (started, process) = stem.split_once('-')?;
        if !is_timestamp(started) || ![JOURNAL, RING].contains(&extension) {
            return None;
        }
        Some(Self { path: file.with_extension(JOURNAL), process: process.parse().ok()? })
    }

    pub fn ring(&self) -> PathBuf {
        self.path.with_extension(RING)
    }

    /// A JVM holds a lock on its journal for as long as it lives.
    pub fn is_in_use(&self) -> bool {
        is_locked(&self.path)
    }

    /// Whether its JVM runs the shutdown hooks after a signal. Only Linux tells, and only from Java 9 on.
    pub fn is_shutting_down(&self) -> bool {
        let threads = ducat_project::entries_of(Path::new(&format!("/proc/{}/task", self.process)));
        let mut names = threads.iter().filter_map(|thread| std::fs::read(thread.join("comm")).ok());
        names.any(|name| is_signal_handler(name.trim_ascii_end()))
    }
}

/// Whether a thread's name is that of one in which a JVM answers a signal to end.
pub fn is_signal_handler(thread: &[u8]) -> bool {
    matches!(thread, b"SIGTERM handler" | b"SIGINT handler" | b"SIGHUP handler")
}

/// A time for the name of a file, which then sorts by age: nanoseconds since 1970, in 20 digits.
pub(crate) fn timestamp(time: SystemTime) -> String {
    format!("{:020}", time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_nanos())
}

pub(crate) fn is_timestamp(text: &str) -> bool {
    text.len() == 20 && text.bytes().all(|digit| digit.is_ascii_digit())
}

pub(crate) fn is_locked(file: &Path) -> bool {
    File::open(file).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
