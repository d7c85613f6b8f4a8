//! The file in which a session's JVMs count their journals and say what went wrong.
//!
//! It has its full size before any JVM starts, so it can be written on a disk that has no room for a journal.
//!
//! ```text
//! the header of a data file    journals: u32 (little-endian)    a byte for each kind of problem
//! ```

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use ducat_data::{JvmProblem, Note};

use super::alarm::raise_alarm;
use super::{STATUS, Session};
use crate::frames;
use crate::permissions::share_like;

const JOURNALS_AT: usize = 8;
const PROBLEMS_AT: usize = 12;
const SIZE: usize = 64;

pub(super) struct Status {
    pub journals: usize,
    pub problems: Vec<JvmProblem>,
}

impl Session {
    fn status_path(&self) -> PathBuf {
        self.folder().join(STATUS)
    }

    /// Keeps a status file that is already there.
    pub(super) fn create_status(&self) -> io::Result<()> {
        let mut bytes = frames::header();
        bytes.resize(SIZE, 0);
        match File::create_new(self.status_path()) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => return Ok(()),
            file => file?.write_all(&bytes)?,
        }
        share_like(&self.status_path(), self.folder());
        Ok(())
    }

    /// `None` if the file is missing or damaged.
    pub(super) fn status(&self) -> Option<Status> {
        let bytes = fs::read(self.status_path()).ok()?;
        if bytes.len() != SIZE || !bytes.starts_with(&frames::header()) {
            return None;
        }
        let journals = u32::from_le_bytes(*bytes[JOURNALS_AT..].first_chunk()?) as usize;
        let is_reported = |problem: &JvmProblem| bytes[PROBLEMS_AT + *problem as usize] != 0;
        Some(Status { journals, problems: JvmProblem::ALL.iter().copied().filter(is_reported).collect() })
    }

    /// Tells the run of a problem in this JVM. One that may not write to the session raises the alarm instead.
    pub fn report(&self, problem: JvmProblem) {
        let write = || {
            let mut file = File::options().write(true).open(self.status_path())?;
            file.seek(SeekFrom::Start((PROBLEMS_AT + problem as usize) as u64))?;
            file.write_all(&[1])
        };
        // Once the session is over, nobody is left to tell.
        let has_failed = write().is_err_and(|error| error.kind() != io::ErrorKind::NotFound);
        if has_failed && matches!(problem.note(), Note::Incomplete(_)) {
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
