//! Paths as ducat stores and shows them: with forward slashes on every system, and relative where they can be.

use std::path::{Path, PathBuf};

pub use ducat_data::with_slashes;

/// The way from the folder `base` to `path`, with forward slashes, as in `../api/shop.yml`. Where there is no such way,
/// it is `path` itself.
pub fn relative_path(path: &Path, base: &Path) -> String {
    with_slashes(pathdiff::diff_paths(path, base).as_deref().unwrap_or(path))
}

/// The way from `folder` to `path`, with forward slashes, if `path` is inside it.
pub fn path_inside(path: &Path, folder: &Path) -> Option<String> {
    path.strip_prefix(folder).ok().map(with_slashes)
}

/// The contents of a folder in order. One that cannot be read has none.
pub fn entries_of(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = folder.read_dir() else { return Vec::new() };
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relative_path_may_leave_its_base() {
        let check = |path: &str, relative: &str, inside: Option<&str>| {
            let base = Path::new("/work/shop");
            assert_eq!(relative_path(Path::new(path), base), relative);
            assert_eq!(path_inside(Path::new(path), base).as_deref(), inside);
        };
        check("/work/shop/src/Cart.java", "src/Cart.java", Some("src/Cart.java"));
        check("/work/shop", "", Some(""));
        check("/work/shop-api/shop.yml", "../shop-api/shop.yml", None);
        check("src/Cart.java", "src/Cart.java", None);
    }
}
