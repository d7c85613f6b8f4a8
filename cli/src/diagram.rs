//! Analyses which of a project's classes depend on which.

use anyhow::{Result, anyhow};
use ducat_collector::ClassFile;
use ducat_program::relations::{Diagram, Request, UnknownEntry};
use ducat_program::{ClassPath, Libraries};
use ducat_project::Selection;

use crate::progress::Progress;
use crate::settings::Settings;

/// All of `files` are analysed, and those that the settings select are shown. The caller passes its warnings on.
pub fn of<'f>(
    settings: &Settings,
    files: impl IntoIterator<Item = &'f ClassFile>,
    libraries: &Libraries,
) -> Result<Diagram> {
    let own = files.into_iter().filter(|file| file.inlined_from.is_empty());
    let own: Vec<_> = own.map(|file| file.bytes.as_slice()).collect();
    showing(settings, &own, libraries, &settings.main, &settings.selection())
}

/// The same with other entry points and classes than the settings name.
pub fn showing(
    settings: &Settings,
    own: &[&[u8]],
    libraries: &Libraries,
    main: &[String],
    shown: &Selection,
) -> Result<Diagram> {
    analyse(settings, own, libraries, (main, shown), Diagram::of)
}

/// Any work on the whole program, with its entry points and the classes that are shown.
pub fn analyse<T>(
    settings: &Settings,
    own: &[&[u8]],
    libraries: &Libraries,
    (main, shown): (&[String], &Selection),
    work: impl FnOnce(&ClassPath, &Request) -> Result<T, UnknownEntry>,
) -> Result<T> {
    let _progress = Progress::new("Following objects", None);
    let request = Request { analysis: settings.analysis, main, budget: settings.budget, shown };
    work(&ClassPath::new(own, &[], libraries), &request).map_err(unknown_entry)
}

fn unknown_entry(UnknownEntry(name): UnknownEntry) -> anyhow::Error {
    anyhow!(
        "there is no class {name} for --main. Correct the name, or add the folder of a test with --class-path."
    )
}
