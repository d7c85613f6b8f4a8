//! Reads a page of the HTML report.

use std::io::Read;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::ZlibDecoder;

/// Its text, followed by the data that it has in packed form.
pub fn page_with_data(page: &Path) -> String {
    let mut text = std::fs::read_to_string(page).unwrap();
    if let Some((_, rest)) = text.split_once(r#"<script id="data" type="text/plain">"#) {
        let packed = BASE64_STANDARD.decode(rest.split_once('<').unwrap().0).unwrap();
        ZlibDecoder::new(&packed[..]).read_to_string(&mut text).unwrap();
    }
    text
}
