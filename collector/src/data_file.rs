//! Reads a data file, and replaces one in a single step.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use ducat_data::Record;
use tempfile::NamedTempFile;

use crate::frames::{self, Contents, LaterVersion};
use crate::{Error, Result};

/// The start of the name of a [`StagedFile`].
pub(crate) const STAGED_PREFIX: &str = ".tmp-ducat-draft-";

pub(crate) fn read(path: &Path) -> Result<Contents> {
    read_while(path, |_| true)
}

/// Stops at the first record that is not wanted.
pub(crate) fn read_while(path: &Path, is_wanted: impl Fn(&Record) -> bool) -> Result<Contents> {
    let bytes = fs::read(path).map_err(Error::io("read", path))?;
    Contents::decode_while(&bytes, is_wanted)
        .map_err(|LaterVersion(version)| Error::Newer { path: path.into(), version })
}

/// Replaces a file with one of these records and an end, or leaves it as it is.
pub(crate) fn write(path: &Path, records: impl IntoIterator<Item = Record>) -> Result<()> {
    StagedFile::write(path, records)?.publish(&[])
}

/// A whole file that is safely on disk, but not yet in its place. Dropping it deletes it.
pub struct StagedFile {
    file: NamedTempFile,
    destination: PathBuf,
}

impl StagedFile {
    pub(crate) fn write(destination: &Path, records: impl IntoIterator<Item = Record>) -> Result<Self> {
        let write = || {
            let mut bytes = frames::header();
            frames::append(&mut bytes, records)?;
            frames::append(&mut bytes, [Record::End])?;
            let folder = destination.parent().unwrap_or(destination);
            // A temporary file would be its owner's alone. This one has the mode of any new file.
            let mut file = tempfile::Builder::new()
                .prefix(STAGED_PREFIX)
                .make_in(folder, |path| File::create_new(path))?;
            file.write_all(&bytes)?;
            file.as_file().sync_data()?;
            Ok(Self { file, destination: destination.into() })
        };
        write().map_err(Error::io("write", destination))
    }

    /// Puts it in its place. The `extras` go after its end, and are not worth another wait for the disk.
    pub(crate) fn publish(self, extras: &[Record]) -> Result<()> {
        let Self { mut file, destination } = self;
        let publish = || {
            let mut bytes = Vec::new();
            frames::append(&mut bytes, extras)?;
            file.write_all(&bytes)?;
            file.persist(&destination)?;
            Ok(())
        };
        publish().map_err(Error::io("write", &destination))
    }
}
