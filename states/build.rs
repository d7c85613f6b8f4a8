//! Compiles the explorer and the stand-ins for JUnit into the jars that this crate embeds.

#[path = "../java-harness/compile.rs"]
mod compile;

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use walkdir::WalkDir;
use zip::write::SimpleFileOptions;

const JARS: [(&str, &[&str]); 2] = [
    ("explorer", &["explorer/ducat/explorer"]),
    ("stand-ins", &["stand-ins/org/junit/jupiter/api", "stand-ins/org/junit/jupiter/api/function"]),
];

fn main() -> zip::result::ZipResult<()> {
    for (name, folders) in JARS {
        let classes = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join(name);
        let _ = fs::remove_dir_all(&classes);
        compile::compile(folders, &classes);
        let mut jar = zip::ZipWriter::new(File::create(classes.with_extension("jar"))?);
        for file in
            WalkDir::new(&classes).sort_by_file_name().into_iter().flatten().filter(|it| it.path().is_file())
        {
            jar.start_file_from_path(
                file.path().strip_prefix(&classes).expect("it is inside"),
                SimpleFileOptions::default(),
            )?;
            jar.write_all(&fs::read(file.path())?)?;
        }
        jar.finish()?;
    }
    Ok(())
}
