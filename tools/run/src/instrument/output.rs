//! The output folder, which may hold other files too. Only a file that ducat wrote is ever replaced.
//!
//! A class or a jar with probes shows that by itself. The copy of a resource does not, so the data folder keeps a hash
//! of each file that was written. The output gets no file of ducat's own, since it is on a class path.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use ducat_data::Project;
use ducat_instrumenter::Stage;
use ducat_project::read_classes;
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Message, Messages, Workspace, json_file};

const FOLDER: &str = "instrumented";

/// The hash of each file's contents, by its place in the output.
#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Written {
    files: BTreeMap<String, u64>,
}

/// Moves the files of `staged` into `output`, or else changes nothing there.
pub fn publish(
    workspace: &Workspace,
    project: &Project,
    staged: &Path,
    output: &Path,
    messages: &mut Messages,
) -> Result<()> {
    let name = format!("{:016x}.json", xxh3_64(project.describe(output).as_bytes()));
    let list = workspace.data.join(FOLDER).join(name);
    let mut written: Written = json_file::load(&list).unwrap_or_default();
    let cannot_write = || format!("cannot write to {}", output.display());
    let mut unchanged = Vec::<PathBuf>::new();
    for entry in WalkDir::new(staged).sort_by_file_name() {
        let entry = entry.with_context(cannot_write)?;
        let place = entry.path().strip_prefix(staged)?;
        let key = place.to_string_lossy().into_owned();
        let target = output.join(place);
        let exists = match fs::symlink_metadata(&target) {
            Err(error) if error.kind() == ErrorKind::NotFound => false,
            found => found.map(|_| true).with_context(cannot_write)?,
        };
        if entry.file_type().is_dir() {
            if exists && !target.is_dir() {
                return refuse(project, &target);
            }
            continue;
        }
        let new = hash_of(entry.path()).with_context(cannot_write)?;
        if exists {
            if !target.is_file() {
                return refuse(project, &target);
            }
            let Ok(old) = hash_of(&target) else { return refuse(project, &target) };
            let is_ours = !target.is_symlink()
                && (written.files.get(&key) == Some(&old) || has_probes(project, &target));
            if !is_ours && old != new {
                return refuse(project, &target);
            } else if !is_ours {
                // It stays the user's.
                unchanged.push(entry.into_path());
                continue;
            }
        }
        written.files.insert(key, new);
    }
    unchanged.iter().try_for_each(fs::remove_file).with_context(cannot_write)?;
    if let Some(parent) = output.parent() {
        fs::create_dir_all(parent).with_context(cannot_write)?;
    }
    move_into_place(staged, output).with_context(cannot_write)?;
    if let Err(error) = json_file::store(workspace, &list, &written) {
        messages.push(Message::Warning(format!(
            "{error:#}, so a later `ducat instrument` will not replace these resources."
        )));
    }
    Ok(())
}

fn refuse(project: &Project, path: &Path) -> Result<()> {
    bail!(
        "{} is in the way, and ducat did not write it. Move it, or name another folder with --output.",
        project.describe(path)
    )
}

fn hash_of(path: &Path) -> io::Result<u64> {
    Ok(xxh3_64(&fs::read(path)?))
}

fn has_probes(project: &Project, file: &Path) -> bool {
    let classes = read_classes(project, file).unwrap_or_default();
    classes.iter().any(|class| Stage::of(&class.bytes) == Stage::Unplaced)
}

/// Moves whole folders where it can, and keeps the other files of those that exist.
fn move_into_place(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_dir() && to.is_dir() {
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            move_into_place(&from.join(&name), &to.join(&name))?;
        }
        return Ok(());
    }
    if from.is_file() {
        // ext4 writes a file to the disk at once if it replaces another.
        let _ = fs::remove_file(to);
    }
    fs::rename(from, to)
}
