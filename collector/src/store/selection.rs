//! The file with the test classes that `ducat select` has named since the last run.

use std::fs;

use super::Store;
use crate::{Error, Result, ownership};

pub(super) const SELECTED: &str = "selected";
const HEADER: &str = "# The test classes that `ducat select` has named.\n";

impl Store {
    /// Lets the next run know that it skips the other test classes on purpose. `None` if it is to skip none.
    pub fn note_selection(&self, classes: Option<&[&str]>) -> Result<()> {
        self.write_selection(classes)?;
        // A command that is being measured may select first and clean then.
        let Some(spare) = self.spare() else { return Ok(()) };
        let _ = fs::remove_file(spare.folder.join(SELECTED));
        spare.write_selection(classes)
    }

    fn write_selection(&self, classes: Option<&[&str]>) -> Result<()> {
        let path = self.folder.join(SELECTED);
        if self.selection().is_some() {
            fs::remove_file(&path).map_err(Error::io("delete", &path))?;
        }
        let Some(classes) = classes else { return Ok(()) };
        if path.symlink_metadata().is_ok() {
            return Err(Error::Foreign(path));
        }
        fs::write(&path, format!("{HEADER}{}", classes.join("\n"))).map_err(Error::io("write", &path))
    }

    /// The test classes that `ducat select` has named since the last run, if it has named any list.
    pub fn selection(&self) -> Option<Vec<String>> {
        let text = fs::read_to_string(self.folder.join(SELECTED)).ok()?;
        let classes = match text.strip_prefix(HEADER) {
            Some(classes) => classes,
            None if self.is_selection_of_first_release(&text) => &text,
            None => return None,
        };
        Some(classes.lines().map(String::from).collect())
    }

    /// The first release wrote no header, and no line end after the last name.
    fn is_selection_of_first_release(&self, text: &str) -> bool {
        !text.ends_with('\n') && ownership::is_own_folder(&self.folder) && self.has_saved_run()
    }
}
