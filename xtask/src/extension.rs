//! The extension for VS Code, which is the same on every platform.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::tools::{copy_sources, program, run};
use crate::{VERSION, checkout};

/// It fails if the script does not pass the type checker.
pub fn pack(work: &Path, dist: &Path) -> Result<PathBuf> {
    let folder = work.join("vscode");
    copy_sources(&checkout().join("plugins/vscode"), &folder)?;
    run(program("npm")?.args(["ci", "--no-audit", "--no-fund", "--ignore-scripts"]).current_dir(&folder))?;
    run(program("npm")?.args(["run", "check"]).current_dir(&folder))?;
    let extension = dist.join(format!("ducat-{VERSION}.vsix"));
    run(program("npm")?
        .args(["run", "package", "--", VERSION, "--out"])
        .arg(&extension)
        .current_dir(&folder))?;
    Ok(extension)
}
