//! Names for the methods and variables of tests.

use ducat_classfile::innermost_name;

use crate::java::LAMBDA_PARAMETERS;

/// The words that a class's name could turn into, and that no variable may have.
const RESERVED: &str = "abstract assert boolean break byte case catch char class const continue default do double \
    else enum extends false final finally float for goto if implements import instanceof int interface long native \
    new null package private protected public return short static strictfp super switch synchronized this throw \
    throws transient true try void volatile while expected java javax org com";

/// Only the letters and digits of a text, with a capital to start each word.
pub fn camel_case(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

/// A method's name as a part of a test's name. A lambda goes by the method that it is in.
pub fn method_word(method: &str) -> String {
    match method.strip_prefix("lambda$") {
        Some(rest) => camel_case(rest.split('$').next().unwrap_or(rest)),
        None if method == "<init>" => "Constructor".into(),
        None => camel_case(method),
    }
}

/// `url` of `URL`, and `urlParser` of `URLParser`.
pub fn with_small_start(word: &str) -> String {
    let capitals = word.bytes().take_while(u8::is_ascii_uppercase).count();
    let last_starts_a_word = capitals > 1 && capitals < word.len();
    let (start, rest) = word.split_at(if last_starts_a_word { capitals - 1 } else { capitals });
    start.to_lowercase() + rest
}

/// A name for a variable of a class: the last word of the class's name, with a number if that is taken.
pub fn variable_name(class: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let words = camel_case(innermost_name(class));
    let starts_word = |pair: &[u8]| pair[0].is_ascii_uppercase() && pair[1].is_ascii_lowercase();
    let last_word = &words[words.as_bytes().windows(2).rposition(starts_word).unwrap_or(0)..];
    let mut stem = with_small_start(last_word);
    if !stem.starts_with(|first: char| first.is_ascii_lowercase()) {
        stem = "value".into();
    }
    let is_reserved = |name: &str| RESERVED.split(' ').chain(LAMBDA_PARAMETERS).any(|word| word == name);
    let mut name = stem.clone();
    let mut number = 1;
    while is_reserved(&name) || is_taken(&name) {
        number += 1;
        name = format!("{stem}{number}");
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_is_named_for_the_last_word_of_its_class() {
        for (class, expected) in [
            ("java.util.ArrayDeque", "deque"),
            ("java.util.ArrayList", "list2"),
            ("java.util.Map$Entry", "entry"),
            ("java.net.URL", "url"),
            ("a.HTTPClient", "client"),
            ("java.lang.Class", "class2"),
            ("a.X", "x2"),
            ("a.B$1", "value"),
            ("int[]", "int2"),
        ] {
            assert_eq!(variable_name(class, |name| name == "list"), expected);
        }
    }
}
