//! Analyses which of a project's classes depend on which.

use anyhow::{Result, anyhow};
use ducat_collector::ClassFile;
use ducat_program::relations::{Diagram, Request, UnknownEntry};
use ducat_program::{ClassPath, Libraries};

use crate::progress::Progress;
use crate::settings::Settings;

/// All of `files` are analysed, and those that the settings select are shown. The caller passes its warnings on.
pub fn of<'f>(
    settings: &Settings,
    files: impl IntoIterator<Item = &'f ClassFile>,
    libraries: &Libraries,
) -> Result<Diagram> {
    let _progress = Progress::new("Following objects", None);
    let own = files.into_iter().filter(|file| file.inlined_from.is_empty());
    let own: Vec<_> = own.map(|file| file.bytes.as_slice()).collect();
    let shown = &settings.selection();
    let request =
        Request { analysis: settings.analysis, main: &settings.main, budget: settings.budget, shown };
    Diagram::of(&ClassPath::new(&own, &[], libraries), &request).map_err(|UnknownEntry(name)| {
        anyhow!("there is no class {name} for --main. Correct the name, or add the folder of a test with --class-path.")
    })
}
