//! What one command keeps in the data folder for another. That folder may also hold the user's files.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Workspace;

pub fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// It replaces only an empty file or one of the same type, and never leaves half of one.
pub fn store<T: Serialize + DeserializeOwned>(workspace: &Workspace, path: &Path, value: &T) -> Result<()> {
    if let Ok(found) = fs::symlink_metadata(path) {
        let is_ours = found.is_file() && (found.len() == 0 || load::<T>(path).is_some());
        ensure!(is_ours, "{} is in the way, and ducat did not write it", path.display());
    }
    workspace.store().create()?;
    let folder = path.parent().unwrap_or(&workspace.data);
    let write = || -> Result<()> {
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
        draft.write_all(&serde_json::to_vec(value)?)?;
        draft.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
