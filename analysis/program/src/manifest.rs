//! Reads the `Class-Path` of a jar's manifest, which is how Surefire and Gradle pass a long class path.

use std::path::{Path, PathBuf};

use url::Url;

pub(crate) const MANIFEST: &str = "META-INF/MANIFEST.MF";

/// The files and folders that the manifest of `jar` names. An entry that is no local file is left out.
pub(crate) fn class_path_in(manifest: &[u8], jar: &Path) -> Vec<PathBuf> {
    // A long value goes on in the next line, after a space.
    let unfolded = String::from_utf8_lossy(manifest).replace("\r\n", "\n").replace("\n ", "");
    let Some(entries) = unfolded.lines().find_map(|line| line.strip_prefix("Class-Path:")) else {
        return Vec::new();
    };
    let Some(folder) = folder_url(jar) else { return Vec::new() };
    let paths = entries.split_whitespace().filter_map(|entry| local_path(&folder.join(entry).ok()?));
    paths.map(canonical).collect()
}

fn folder_url(jar: &Path) -> Option<Url> {
    let folder = std::path::absolute(jar).ok()?.parent()?.to_owned();
    Url::from_directory_path(canonical(folder)).ok()
}

fn local_path(url: &Url) -> Option<PathBuf> {
    if url.scheme() == "file" { url.to_file_path().ok() } else { None }
}

fn canonical(path: PathBuf) -> PathBuf {
    path.canonicalize().unwrap_or(path)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn entries_are_urls_relative_to_the_jar() {
        for (manifest, expected) in [
            ("Main-Class: a.B\n", &[][..]),
            ("Class-Path: a.jar ../lib/b.jar\n", &["/absent/boot/a.jar", "/absent/lib/b.jar"]),
            ("Class-Path: file:/absent/my%20lib/ file:///absent/c.jar", &["/absent/my lib", "/absent/c.jar"]),
            ("Class-Path: long-na\r\n me.jar\r\nMain-Class: a.B\r\n", &["/absent/boot/long-name.jar"]),
            ("Class-Path: a+b.jar %C3%A9.jar", &["/absent/boot/a+b.jar", "/absent/boot/é.jar"]),
            ("Class-Path: jrt:/java.base a.jar", &["/absent/boot/a.jar"]),
        ] {
            let found = class_path_in(manifest.as_bytes(), Path::new("/absent/boot/launcher.jar"));
            assert_eq!(found, expected.iter().map(Path::new).collect::<Vec<_>>(), "{manifest}");
        }
    }
}
