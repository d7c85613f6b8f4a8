//! Keeps names from being read as SARIF's links and placeholders, or as parts of a URI.

use ducat_text::printable;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

const RESERVED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Sections 3.11.5 and 3.11.6 of the standard give the escapes.
pub(super) fn message(text: &str) -> Value {
    let mut escaped = String::new();
    for letter in printable(text).chars() {
        match letter {
            '{' | '}' => escaped.push(letter),
            '[' | ']' | '\\' => escaped.push('\\'),
            _ => {}
        }
        escaped.push(letter);
    }
    json!({"text": escaped})
}

pub(super) fn uri(path: &str) -> String {
    let encode = |path| utf8_percent_encode(path, RESERVED_IN_PATH);
    match path.as_bytes() {
        [b'/', ..] => format!("file://{}", encode(path)),
        [drive, b':', b'/', ..] => format!("file:///{}:{}", char::from(*drive), encode(&path[2..])),
        _ => encode(path).to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_outside_the_repository_has_a_file_uri() {
        assert_eq!(uri("/opt/my shop/Cart.java"), "file:///opt/my%20shop/Cart.java");
        assert_eq!(uri("D:/shop/Cart.java"), "file:///D:/shop/Cart.java");
        assert_eq!(uri("http:x/Cart.java"), "http%3Ax/Cart.java");
    }
}
