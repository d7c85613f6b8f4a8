//! The archive: the binary, its man pages, its completions and the manual, laid out as under `/usr/local`.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::tools::{copy_sources, empty_folder, output_of, run};
use crate::{Platform, VERSION, checkout};

/// Each shell, and the place under `share` where it looks for completions, if it looks anywhere.
const COMPLETIONS: [(&str, &str); 5] = [
    ("bash", "bash-completion/completions/ducat"),
    ("zsh", "zsh/site-functions/_ducat"),
    ("fish", "fish/vendor_completions.d/ducat.fish"),
    ("elvish", "elvish/lib/ducat.elv"),
    ("powershell", "powershell/ducat.ps1"),
];

pub fn pack(binary: &Path, platform: &Platform, work: &Path, dist: &Path) -> Result<PathBuf> {
    let name = format!("ducat-{VERSION}-{}", platform.triple);
    let top = work.join(&name);
    let share = top.join("share");
    empty_folder(&top)?;
    fs::create_dir(top.join("bin"))?;
    fs::copy(binary, top.join(format!("bin/ducat{EXE_SUFFIX}")))
        .with_context(|| format!("cannot copy {}", binary.display()))?;
    run(Command::new(binary).arg("man").arg(share.join("man/man1")))?;
    for (shell, place) in COMPLETIONS {
        let place = share.join(place);
        fs::create_dir_all(place.parent().expect("each is in a folder"))?;
        fs::write(place, output_of(Command::new(binary).args(["completions", shell]))?)?;
    }
    copy_sources(&checkout().join("docs"), &share.join("doc/ducat/docs"))?;
    for page in ["README.md", "CHANGELOG.md"] {
        fs::copy(checkout().join(page), share.join("doc/ducat").join(page))?;
    }

    fs::create_dir_all(dist)?;
    // Windows has its own `tar`, which also writes zip files.
    let tar = if cfg!(windows) { r"C:\Windows\System32\tar.exe" } else { "tar" };
    let ending = if cfg!(windows) { "zip" } else { "tar.gz" };
    let archive = dist.join(format!("{name}.{ending}"));
    let owner: &[&str] = if cfg!(target_os = "linux") { &["--owner=0", "--group=0"] } else { &[] };
    run(Command::new(tar).args(owner).arg("-caf").arg(&archive).arg(&name).current_dir(work))?;
    Ok(archive)
}
