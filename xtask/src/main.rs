//! `cargo xtask`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use xtask::{Platform, archive, binary, checkout, extension, repository};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the release for this machine into target/dist: an archive, a Maven repository with the plugins, and the
    /// extension for VS Code
    Dist {
        /// Pack this binary, and do not build one
        #[arg(long, value_name = "PATH")]
        binary: Option<PathBuf>,
    },
}

fn main() -> Result<()> {
    let Task::Dist { binary } = Task::parse();
    let platform = Platform::host()?;
    let target = checkout().join("target");
    let dist = target.join("dist");
    let work = target.join("xtask");
    let binary = match binary {
        Some(path) => std::path::absolute(path)?,
        None => binary::build(&platform, &work)?,
    };
    if dist.exists() {
        fs::remove_dir_all(&dist).with_context(|| format!("cannot delete {}", dist.display()))?;
    }
    let archive = archive::pack(&binary, &platform, &work, &dist)?;
    let artifacts = dist.join("repository");
    repository::add_binary_and_maven_plugin(&binary, &platform, &work, &artifacts)?;
    repository::add_gradle_plugin(repository::gradle(&work)?.arg("--no-daemon"), &work, &artifacts)?;
    let extension = extension::pack(&work, &dist)?;
    println!("{}\n{}\n{}", archive.display(), artifacts.display(), extension.display());
    Ok(())
}
