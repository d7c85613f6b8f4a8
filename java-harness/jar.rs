//! Packs compiled classes into a jar, for the build scripts that embed one.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use walkdir::WalkDir;
use zip::write::SimpleFileOptions;

/// Writes the jar beside the folder, under its name.
pub fn pack(classes: &Path) -> zip::result::ZipResult<()> {
    let mut jar = zip::ZipWriter::new(File::create(classes.with_extension("jar"))?);
    for file in WalkDir::new(classes).sort_by_file_name().into_iter().flatten() {
        if file.path().is_file() {
            let name = file.path().strip_prefix(classes).expect("it is inside");
            jar.start_file_from_path(name, SimpleFileOptions::default())?;
            jar.write_all(&fs::read(file.path())?)?;
        }
    }
    jar.finish().map(drop)
}
