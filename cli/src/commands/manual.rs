//! `ducat man`: writes the man pages of a release.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::CommandFactory;
use ducat_project::entries_of;

use crate::arguments::Arguments;

pub fn manual(folder: &Path) -> Result<()> {
    let cannot_write = || format!("cannot write to {}", folder.display());
    let draft = tempfile::tempdir().context("cannot make a scratch folder")?;
    clap_mangen::generate_to(Arguments::command(), draft.path()).with_context(cannot_write)?;
    let mut pages = Vec::new();
    for page in entries_of(draft.path()) {
        let target = folder.join(page.strip_prefix(draft.path())?);
        let text = fs::read_to_string(page).with_context(cannot_write)?;
        ensure!(
            fs::symlink_metadata(&target).is_err() || is_earlier_version(&target, &text),
            "{} is in the way, and ducat did not write it. Move it, or name another folder.",
            target.display()
        );
        pages.push((target, text));
    }
    fs::create_dir_all(folder).with_context(cannot_write)?;
    for (target, text) in pages {
        fs::write(target, text).with_context(cannot_write)?;
    }
    Ok(())
}

/// A page starts with the generator's preamble, and then with its name and section.
fn is_earlier_version(file: &Path, page: &str) -> bool {
    let Some(end) = page.find(" 1 ") else { return false };
    !file.is_symlink() && fs::read_to_string(file).is_ok_and(|text| text.starts_with(&page[..end]))
}
