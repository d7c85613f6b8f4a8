//! Rewrites a jar into a jar. Entries keep their order, times and compression, and are never unpacked to disk.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result};
use ducat_project::archive::{Archive, is_archive};
use ducat_project::{Error, class_name_of};
use rayon::prelude::*;
use zip::read::ZipFile;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::rewriter::Rewriter;

const MANIFEST: &str = "META-INF/MANIFEST.MF";

/// How many entries are in memory at once.
const BATCH: usize = 512;

/// An archive with only that entry.
type PackedEntry = ZipArchive<Cursor<Vec<u8>>>;

/// Copies what stands before the first entry, such as the script that lets a jar run as a command.
pub fn copy_launch_script(
    path: &Path,
    jar: &mut Archive<impl Read + Seek>,
    out: &mut impl Write,
) -> Result<()> {
    let mut length = jar.zip.central_directory_start();
    for index in 0..jar.zip.len() {
        length = length.min(jar.zip.by_index_raw(index)?.header_start());
    }
    io::copy(&mut File::open(path)?.take(length), out)?;
    Ok(())
}

pub fn rewrite<R: Read + Seek>(
    mut jar: Archive<R>,
    rewriter: &Rewriter,
    out: &mut (impl Write + Seek),
) -> Result<()> {
    let mut names = jar.names();
    let is_signed = names.iter().any(|name| is_signature(name));
    if is_signed {
        rewriter.warn(format!("{} loses its signature, which the changed classes would not match", jar.path));
        names.retain(|name| !is_signature(name));
    }
    let cannot_write = format!("cannot write the copy of {}", jar.path);
    let mut writer = ZipWriter::new(out);
    writer.set_raw_comment(jar.zip.comment().into());
    for batch in names.chunks(BATCH) {
        for (name, class) in batch.iter().zip(rewrite_classes(&mut jar, batch, rewriter)?) {
            if let Some(mut packed) = class {
                writer.raw_copy_file(packed.by_index_raw(0)?).with_context(|| cannot_write.clone())?;
                continue;
            }
            let replacement = if is_archive(name) {
                rewrite_nested(&mut jar, name, rewriter)?
            } else if is_signed && name == MANIFEST {
                Some(without_digests(&jar.read(name)?))
            } else {
                None
            };
            copy(&mut jar, name, replacement, &mut writer).with_context(|| cannot_write.clone())?;
        }
    }
    writer.finish().context(cannot_write)?;
    Ok(())
}

/// The nested jar with probes, or `None` for a resource that only has the name of an archive.
fn rewrite_nested(
    jar: &mut Archive<impl Read + Seek>,
    name: &str,
    rewriter: &Rewriter,
) -> Result<Option<Vec<u8>>> {
    let nested = match jar.nested(name) {
        Err(Error::BadArchive { path, problem }) => {
            rewriter.warn(format!("{path} is copied as it is, since it does not open as a jar: {problem}"));
            return Ok(None);
        }
        opened => opened?,
    };
    let mut out = Cursor::new(Vec::new());
    rewrite(nested, rewriter, &mut out)?;
    Ok(Some(out.into_inner()))
}

/// For each entry: the class with probes, if it is one that changes. Compressing takes half as long as adding the probes,
/// so the threads do that too.
fn rewrite_classes(
    jar: &mut Archive<impl Read + Seek>,
    names: &[String],
    rewriter: &Rewriter,
) -> Result<Vec<Option<PackedEntry>>> {
    let mut classes = Vec::new();
    for name in names {
        if class_name_of(name).is_none() {
            classes.push(None);
            continue;
        }
        let bytes = jar.read(name)?;
        let options = raw_entry(jar, name)?.options();
        classes.push(Some((name, jar.path_of(name), bytes, options)));
    }
    let rewrite = |class: Option<(&String, String, Vec<u8>, _)>| {
        let Some((name, path, bytes, options)) = class else { return Ok(None) };
        rewriter.rewrite(&path, &bytes)?.map(|probed| pack(name, &probed, options)).transpose()
    };
    // Collected first, so that the error is that of the first entry whatever the threads do.
    classes.into_par_iter().map(rewrite).collect::<Vec<_>>().into_iter().collect()
}

fn pack(name: &str, bytes: &[u8], options: SimpleFileOptions) -> Result<PackedEntry> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    writer.start_file(name, options)?;
    writer.write_all(bytes)?;
    Ok(writer.finish_into_readable()?)
}

fn raw_entry<'j, R: Read + Seek>(jar: &'j mut Archive<R>, name: &str) -> Result<ZipFile<'j, R>> {
    let index = jar.zip.index_for_name(name).context("an entry has vanished")?;
    Ok(jar.zip.by_index_raw(index)?)
}

fn copy(
    jar: &mut Archive<impl Read + Seek>,
    name: &str,
    replacement: Option<Vec<u8>>,
    writer: &mut ZipWriter<impl Write + Seek>,
) -> Result<()> {
    let entry = raw_entry(jar, name)?;
    match replacement {
        Some(bytes) => {
            writer.start_file(name, entry.options())?;
            writer.write_all(&bytes)?;
        }
        None => writer.raw_copy_file(entry)?,
    }
    Ok(())
}

fn is_signature(entry: &str) -> bool {
    let file =
        entry.strip_prefix("META-INF/").filter(|file| !file.contains('/')).map(str::to_ascii_uppercase);
    file.is_some_and(|file| {
        file.starts_with("SIG-") || [".SF", ".RSA", ".DSA", ".EC"].iter().any(|ending| file.ends_with(ending))
    })
}

/// A manifest without the digests of a signature. A header goes on in the lines after it that start with a space.
fn without_digests(manifest: &[u8]) -> Vec<u8> {
    let mut is_digest = false;
    let lines = manifest.split_inclusive(|&byte| byte == b'\n').filter(|line| {
        if !line.starts_with(b" ") {
            is_digest =
                line.split(|&byte| byte == b':').next().is_some_and(|header| header.ends_with(b"-Digest"));
        }
        !is_digest
    });
    lines.flatten().copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_is_a_file_right_in_meta_inf() {
        assert_eq!(["META-INF/A.SF", "META-INF/a.rsa", "META-INF/SIG-A"].map(is_signature), [true; 3]);
        assert_eq!(["META-INF/keys/A.RSA", "A.SF", MANIFEST].map(is_signature), [false; 3]);
    }

    #[test]
    fn a_digest_goes_with_its_continuation_lines() {
        let manifest = b"Name: A.class\r\nSHA-256-Digest: abc\r\n def\r\nSealed: tr\r\n ue\r\n";
        assert_eq!(without_digests(manifest), b"Name: A.class\r\nSealed: tr\r\n ue\r\n");
    }
}
