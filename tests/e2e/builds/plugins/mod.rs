//! The release: its archive, and the two plugins in real builds that get them from its repository.

mod archive;
mod gradle;
mod maven;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use tempfile::TempDir;
use xtask::{Platform, repository};

use super::depot::replace_in;
use crate::support::Sandbox;

const BINARY: &str = env!("CARGO_BIN_EXE_ducat");

/// With the binary under test and the Maven plugin. Gradle's is added where Gradle is at hand.
static REPOSITORY: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("repository");
    let _ = std::fs::remove_dir_all(&folder);
    let work = TempDir::new().unwrap();
    repository::add_binary_and_maven_plugin(
        BINARY.as_ref(),
        &Platform::host().unwrap(),
        work.path(),
        &folder,
    )
    .unwrap();
    folder
});

/// At its place in a checkout that has built the release.
fn example(name: &str) -> Sandbox {
    let sandbox = Sandbox::named(&format!("examples/{name}"));
    let dist = sandbox.copy(&format!("examples/{name}"), "").path("../../target/dist");
    std::fs::create_dir_all(&dist).unwrap();
    link(&REPOSITORY, &dist.join("repository"));
    sandbox
}

fn link(folder: &Path, place: &Path) {
    #[cfg(unix)]
    std::os::unix::fs::symlink(folder, place).unwrap();
    #[cfg(windows)]
    std::os::windows::fs::symlink_dir(folder, place).unwrap();
}
