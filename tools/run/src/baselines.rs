//! Reads and writes the files that a team checks in: a baseline, and the accepted gaps.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use ducat_coverage::baseline::{Accepted, Baseline, FileError};
use ducat_data::ExecutionData;

use crate::{DEFAULT_DATA, Workspace, merge};

/// What `--baseline` names.
pub enum Source {
    File(Baseline),
    Data(Box<ExecutionData>),
}

pub fn read(workspace: &Workspace, path: &Path) -> Result<Source> {
    let shown = path.display();
    if path.is_dir() {
        let canonical = |folder: &Path| dunce::canonicalize(folder).ok();
        let own = canonical(&workspace.data);
        ensure!(
            own.is_none() || (canonical(path) != own && canonical(&path.join(DEFAULT_DATA)) != own),
            "the baseline {shown} is the data of this very run, so nothing could be new. Name a copy of an earlier run's."
        );
        return Ok(Source::Data(merge::read_shard(path)?.into()));
    }
    let remedy =
        format!("Take it from your main branch, or write it there with: ducat baseline --output {shown}");
    let text = read_text(path)?.with_context(|| format!("the baseline {shown} does not exist. {remedy}"))?;
    Baseline::parse(&text, &shown.to_string()).map(Source::File).map_err(|problem| match problem {
        FileError::LaterFormat(_) => anyhow!("the baseline {shown} {problem}."),
        _ => anyhow!("the baseline {shown} {problem}. {remedy}"),
    })
}

/// It replaces only an empty file or another baseline.
pub fn write(baseline: &Baseline, path: &Path) -> Result<()> {
    let shown = path.display();
    ensure!(!path.is_dir(), "{shown} is a folder. Name a file for the baseline.");
    if path.is_file() {
        let text = read_text(path).ok().flatten();
        ensure!(
            text.is_some_and(|text| text.trim().is_empty() || Baseline::is_one(&text)),
            "{shown} is in the way, and is no baseline. Move it, or name another file."
        );
    }
    replace(path, &baseline.to_string())
}

/// Those of the project in a folder. Without the file there are none.
pub fn accepted(folder: &Path) -> Result<Accepted> {
    let text = read_text(&folder.join(Accepted::FILE))?.unwrap_or_default();
    Accepted::parse(&text).map_err(|problem| {
        let remedy = match problem {
            FileError::Conflict(_) => " Keep the lines of both sides, and delete the markers.",
            FileError::BadLine(_) => " Delete the line, and run `ducat accept` for its gap.",
            _ => "",
        };
        anyhow!("{} {problem}.{remedy}", Accepted::FILE)
    })
}

pub fn write_accepted(folder: &Path, text: &str) -> Result<()> {
    replace(&folder.join(Accepted::FILE), text)
}

/// `None` if there is no such file. With a byte order mark it may be UTF-16, as PowerShell saves it.
fn read_text(path: &Path) -> Result<Option<String>> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
    if is_garbled || text.contains('\0') {
        bail!(
            "{} is not UTF-8 text. Save it as UTF-8, or if it is part of a data folder, name that.",
            path.display()
        );
    }
    Ok(Some(text.into_owned()))
}

/// Never leaves half a file. A link stays one, and a device such as `/dev/stdout` is only written to.
fn replace(path: &Path, text: &str) -> Result<()> {
    let write = || -> Result<()> {
        if path.exists() && !path.is_file() {
            return Ok(fs::write(path, text)?);
        }
        let file = dunce::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = file.parent().unwrap_or(&file);
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
        draft.write_all(text.as_bytes())?;
        draft.persist(&file)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
