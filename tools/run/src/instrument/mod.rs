//! `ducat instrument`: adds probes ahead of time. It never changes its input, and a failure leaves no output.

mod jar;
mod output;
mod rewriter;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ducat_coverage::json::SCHEMA;
use ducat_project::archive::Archive;
use ducat_project::{Project, ProjectExt, class_name_of};
use rayon::prelude::*;
use serde_json::json;
use walkdir::WalkDir;

use crate::arguments::Format;
use crate::settings::Settings;
use crate::terminal;
use rewriter::Rewriter;

struct Input {
    path: PathBuf,
    /// A jar inside a folder is a resource, and is copied.
    is_jar: bool,
}

pub fn instrument(settings: &Settings, paths: &[PathBuf]) -> Result<()> {
    let output = settings.output.as_ref().context("name a folder for the result with --output DIR")?;
    let project = settings.project_at(paths)?;
    let output = real_path(&settings.folder.join(output));
    ensure!(!output.is_file(), "{} is a file. --output takes a folder.", project.describe(&output));
    let inputs = inputs(&project, &output)?;

    let parent = output.ancestors().find(|folder| folder.is_dir()).unwrap_or(&output);
    let cannot_write = || format!("cannot write to {}", output.display());
    let draft = tempfile::Builder::new().prefix(".ducat-").tempdir_in(parent).with_context(cannot_write)?;
    let staged = draft.path().join("classes");
    let folders: BTreeSet<_> = inputs.keys().filter_map(|place| place.parent()).collect();
    folders.iter().try_for_each(|it| fs::create_dir_all(staged.join(it))).with_context(cannot_write)?;
    let rewriter = Rewriter::new(settings, &project)?;
    let convert =
        |(place, input): (&PathBuf, &Input)| convert(&project, &rewriter, input, &staged.join(place));
    inputs.par_iter().map(convert).collect::<Vec<_>>().into_iter().collect::<Result<()>>()?;
    let tally = rewriter.finish();
    ensure!(
        tally.classes_read > 0,
        "found no class to instrument. Compile first, and name a folder of classes or a jar."
    );
    output::publish(settings, &project, &staged, &output)?;

    for warning in tally.warnings.iter() {
        terminal::warn(warning);
    }
    terminal::write_result(None, |out| match settings.format {
        Format::Json => {
            let classes = tally.classes_read;
            let instrumented = tally.classes_changed;
            writeln!(
                out,
                "{}",
                json!({"schema": SCHEMA, "classes": classes, "instrumented": instrumented, "warnings": tally.warnings})
            )
        }
        _ => {
            writeln!(out, "Instrumented {} of {} classes.", tally.classes_changed, tally.classes_read)
        }
    })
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
            let earlier = entry.file_type().is_file().then(|| inputs.insert(place.into(), input)).flatten();
            if let Some(earlier) = earlier.filter(|it| fs::read(&it.path).ok() != fs::read(entry.path()).ok())
            {
                let one = project.describe(&earlier.path);
                let other = project.describe(entry.path());
                bail!("{one} and {other} would be the same file in the output. Instrument them separately.");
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
        let permissions = fs::metadata(&input.path).map(|jar| jar.permissions());
        permissions.and_then(|it| fs::set_permissions(target, it)).with_context(cannot_write)
    } else if is_class(&input.path) {
        let bytes = ducat_project::read_class(project, &input.path)?;
        fs::write(target, rewriter.rewrite(&shown, &bytes)?.unwrap_or(bytes)).with_context(cannot_write)
    } else {
        fs::copy(&input.path, target).map(drop).with_context(cannot_write)
    }
}

fn is_class(path: &Path) -> bool {
    path.file_name().is_some_and(|name| class_name_of(&name.to_string_lossy()).is_some())
}

/// Resolves links and `..` as far as the path exists.
fn real_path(path: &Path) -> PathBuf {
    let resolved = |base: &Path| Some(dunce::canonicalize(base).ok()?.join(path.strip_prefix(base).ok()?));
    path.ancestors().find_map(resolved).map_or_else(|| path.into(), |it| it.components().collect())
}
