//! Tells whether a build may delete a data folder, as `mvn clean` does.

use std::path::Path;

/// Folders that builds delete.
const OUTPUT_NAMES: [&str; 5] = ["target", "build", "out", "bin", "dist"];

/// A build can give its output any name, so nearly any subfolder of the project may be that.
pub(crate) fn may_be_cleaned(data: &Path, project: &Path) -> bool {
    let common = data.ancestors().find(|above| project.starts_with(above));
    let below = common.and_then(|common| data.strip_prefix(common).ok()).unwrap_or(data);
    let is_in_usual_output = below.iter().any(|name| OUTPUT_NAMES.iter().any(|output| name == *output));
    let is_in_subfolder = common == Some(project) && below.iter().count() > 1;
    is_in_usual_output || (is_in_subfolder && !is_set_apart(data, project))
}

/// Whether somebody has given a folder a volume of its own, or opened it to other users. No build does that.
#[cfg(unix)]
fn is_set_apart(folder: &Path, project: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    use crate::permissions::unix::{ALL_WRITE, GROUP_WRITES};

    let Ok(folder) = folder.metadata() else { return false };
    let Ok(project) = project.metadata() else { return false };
    let is_open_to_all = folder.mode() & ALL_WRITE != 0 && project.mode() & ALL_WRITE == 0;
    let is_open_to_other_group = folder.mode() & GROUP_WRITES != 0 && folder.gid() != project.gid();
    folder.dev() != project.dev() || is_open_to_all || is_open_to_other_group
}

#[cfg(windows)]
fn is_set_apart(_folder: &Path, _project: &Path) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_usual_output_or_any_subfolder_may_be_cleaned() {
        let check = |data: &str| may_be_cleaned(Path::new(data), Path::new("/build/shop"));
        for data in ["/build/shop/target", "/build/shop/reports/ducat", "/build/api/out/ducat"] {
            assert!(check(data), "{data}");
        }
        for data in ["/build/shop/.ducat", "/build/shop", "/build/api/reports/ducat", "/srv/coverage"] {
            assert!(!check(data), "{data}");
        }
    }
}
