//! Runs other programs, and gets those that a machine may lack.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// On Windows this finds `mvn.cmd` for `mvn`.
pub fn program(name: &str) -> Result<Command> {
    Ok(Command::new(which::which(name).with_context(|| format!("a release needs {name} on the PATH"))?))
}

pub fn run(command: &mut Command) -> Result<()> {
    output_of(command.stdout(std::io::stderr()))?;
    Ok(())
}

pub fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot start {name}"))?;
    ensure!(output.status.success(), "{name} failed");
    Ok(output.stdout)
}

/// The folder of a package from conda-forge, which is fetched once.
pub fn conda_package(package: &str, options: &[&str], work: &Path) -> Result<PathBuf> {
    let folder = work.join(package.replace('=', "-"));
    if !folder.join("conda-meta/history").exists() {
        let mut micromamba = program("micromamba").with_context(|| format!("cannot fetch {package}"))?;
        micromamba.args(["create", "--yes", "--quiet", "--override-channels", "--channel=conda-forge"]);
        if let Err(error) = run(micromamba.arg("--prefix").arg(&folder).args(options).arg(package)) {
            let _ = fs::remove_dir_all(&folder);
            return Err(error);
        }
    }
    Ok(folder)
}

pub fn empty_folder(folder: &Path) -> Result<()> {
    let _ = fs::remove_dir_all(folder);
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

/// Copies a folder without what a build or an IDE has left in it.
pub fn copy_sources(from: &Path, to: &Path) -> Result<()> {
    empty_folder(to)?;
    let is_source = |entry: &walkdir::DirEntry| {
        !["target", "build", ".gradle", "node_modules"].iter().any(|output| entry.file_name() == *output)
    };
    for entry in walkdir::WalkDir::new(from).min_depth(1).into_iter().filter_entry(is_source) {
        let entry = entry?;
        let place = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs::create_dir(place)?;
        } else {
            fs::copy(entry.path(), place)?;
        }
    }
    Ok(())
}
