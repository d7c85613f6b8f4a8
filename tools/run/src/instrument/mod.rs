//! Adds probes ahead of time. It never changes its input, and a failure leaves no output.

mod jar;
mod output;
mod rewriter;

pub use rewriter::{Summary, scopes_ahead_of_time};

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ducat_data::{Project, ScopeSet};
use ducat_project::archive::Archive;
use ducat_project::{ProjectExt, class_name_of};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::{Messages, Workspace};
use rewriter::Rewriter;

pub struct Request<'r> {
    /// Folders and jars. With none, the project's classes.
    pub paths: &'r [PathBuf],
    /// The folder to write to.
    pub output: &'r Path,
    pub scopes: ScopeSet,
    /// Called as each class is done.
    pub on_class: &'r (dyn Fn() + Sync),
}

struct Input {
    path: PathBuf,
    /// A jar inside a folder is a resource, and is copied.
    is_jar: bool,
}

pub fn instrument(workspace: &Workspace, request: &Request, messages: &mut Messages) -> Result<Summary> {
    let project = workspace.project_at(request.paths)?;
    let output = real_path(&workspace.folder.join(request.output));
    ensure!(!output.is_file(), "{} is a file. --output takes a folder.", project.describe(&output));
    let inputs = inputs(&project, &output)?;

    // On the output's own volume, so that the files can be moved there.
    let parent = output.ancestors().find(|folder| folder.is_dir()).unwrap_or(&output);
    let cannot_write = || format!("cannot write to {}", output.display());
    let draft = tempfile::Builder::new().prefix(".ducat-").tempdir_in(parent).with_context(cannot_write)?;
    let staged = draft.path().join("classes");
    let folders: BTreeSet<_> = inputs.keys().filter_map(|place| place.parent()).collect();
    for folder in folders {
        fs::create_dir_all(staged.join(folder)).with_context(cannot_write)?;
    }

    let rewriter = Rewriter::new(workspace, &project, request.scopes, request.on_class)?;
    let results: Vec<_> = inputs
        .par_iter()
        .map(|(place, input)| convert(&project, &rewriter, input, &staged.join(place)))
        .collect();
    for result in results {
        result?;
    }
    let summary = rewriter.finish();
    ensure!(
        summary.classes_read > 0,
        "found no class to instrument. Compile first, and name a folder of classes or a jar."
    );
    output::publish(workspace, &project, &staged, &output, messages)?;
    Ok(summary)
}

/// Each file to read, by its place in the output folder.
fn inputs(project: &Project, output: &Path) -> Result<BTreeMap<PathBuf, Input>> {
    let mut inputs = BTreeMap::<PathBuf, Input>::new();
    for root in project.class_roots() {
        let shown = project.describe(&root);
        let overlaps = output.starts_with(&root) || (root.is_file() && root.parent() == Some(output));
        ensure!(!overlaps, "--output would overwrite or be inside {shown}. Choose another folder.");
        for entry in WalkDir::new(&root).follow_links(true) {
            let entry = entry.with_context(|| format!("cannot read {shown}"))?;
            let is_named = entry.depth() == 0;
            let place =
                if is_named { entry.file_name().as_ref() } else { entry.path().strip_prefix(&root)? };
            let input = Input { path: entry.path().into(), is_jar: is_named && !is_class(place) };
            ensure!(
                !output.join(place).starts_with(&root),
                "--output would overwrite {shown}. Choose another folder."
            );
            if entry.file_type().is_file()
                && let Some(earlier) = inputs.insert(place.into(), input)
            {
                ensure!(
                    fs::read(&earlier.path).ok() == fs::read(entry.path()).ok(),
                    "{} and {} would be the same file in the output. Instrument them separately.",
                    project.describe(&earlier.path),
                    project.describe(entry.path())
                );
            }
        }
    }
    Ok(inputs)
}

fn convert(project: &Project, rewriter: &Rewriter, input: &Input, target: &Path) -> Result<()> {
    let shown = project.describe(&input.path);
    let cannot_write = || format!("cannot write the copy of {shown}");
    if input.is_jar {
        let mut out = BufWriter::new(File::create(target).with_context(cannot_write)?);
        let mut archive = Archive::open(&input.path, shown.clone())?;
        jar::copy_launch_script(&input.path, &mut archive, &mut out).with_context(cannot_write)?;
        jar::rewrite(archive, rewriter, &mut out)?;
        out.flush().with_context(cannot_write)?;
        let permissions = fs::metadata(&input.path).with_context(cannot_write)?.permissions();
        fs::set_permissions(target, permissions).with_context(cannot_write)?;
    } else if is_class(&input.path) {
        let bytes = ducat_project::read_class(project, &input.path)?;
        fs::write(target, rewriter.rewrite(&shown, &bytes)?.unwrap_or(bytes)).with_context(cannot_write)?;
    } else {
        fs::copy(&input.path, target).with_context(cannot_write)?;
    }
    Ok(())
}

fn is_class(path: &Path) -> bool {
    path.file_name().is_some_and(|name| class_name_of(&name.to_string_lossy()).is_some())
}

/// Resolves links and `..` as far as the path exists.
fn real_path(path: &Path) -> PathBuf {
    let resolved = |base: &Path| Some(dunce::canonicalize(base).ok()?.join(path.strip_prefix(base).ok()?));
    path.ancestors().find_map(resolved).map_or_else(|| path.into(), |real| real.components().collect())
}
