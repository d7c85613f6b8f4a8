//! Paths as they are stored: text with forward slashes, which starts at the project's folder where it can.

use std::path::{MAIN_SEPARATOR, Path};

/// A path as text, with forward slashes.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// Whether a stored path is outside the project's folder, on whichever system it was written.
pub fn is_outside(path: &str) -> bool {
    path.starts_with('/') || path.get(1..3) == Some(":/")
}

/// Whether a path is a folder or lies in it. Both are written as a [`Build`](crate::Build) has them.
pub fn is_within(path: &str, folder: &str) -> bool {
    if folder.is_empty() {
        return !is_within(path, "..") && !is_outside(path);
    }
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// A path that starts at `folder`, without the `..` that the two cancel.
pub fn join(folder: &str, path: &str) -> String {
    let joined = with_slashes(&path_clean::clean(Path::new(folder).join(path)));
    if joined == "." { String::new() } else { joined }
}
