//! Reads the files of the HTML report.

use std::io::Read;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::ZlibDecoder;

/// What comes before the packed data of a page, and of a script.
const OPENINGS: [&str; 2] = [r#"<script id="data" type="text/plain">"#, r#"var ducatPacked = ""#];

/// A file's text, followed by any data that it has in packed form.
pub fn text_with_data(file: &Path) -> String {
    let mut text = String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned();
    if let Some((_, rest)) = OPENINGS.iter().find_map(|opening| text.split_once(opening)) {
        let packed = BASE64_STANDARD.decode(rest.split_once(['<', '"']).unwrap().0).unwrap();
        ZlibDecoder::new(&packed[..]).read_to_string(&mut text).unwrap();
    }
    text
}
