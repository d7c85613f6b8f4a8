//! Gives each pair a number by which it can be found again after the source has been edited.

use std::collections::BTreeMap;
use std::fmt::Write;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::model::ClassItems;

/// Sorts each method's pairs, and numbers them within their variable so that lines and offsets may move.
pub(super) fn add(items: &mut ClassItems) {
    let ClassItems { methods, definitions } = items;
    let mut namesakes = FxHashMap::<String, usize>::default();
    for method in methods {
        // Lambdas are numbered through the whole class.
        let is_lambda = method.jvm_name.contains('$');
        let stem = method.jvm_name.trim_end_matches(|letter: char| is_lambda && letter.is_ascii_digit());
        let signature = format!("{stem}{}", method.descriptor);
        let repeat = *namesakes.entry(signature.clone()).and_modify(|count| *count += 1).or_default();
        method.pairs.sort_by_key(|pair| (pair.read, definitions[pair.definition].at));
        let mut of_variable = BTreeMap::<&str, usize>::new();
        let mut text = format!("{signature} {repeat} ");
        let shared = text.len();
        for pair in &mut method.pairs {
            let variable = definitions[pair.definition].variable.as_str();
            let number = *of_variable.entry(variable).and_modify(|count| *count += 1).or_default();
            text.truncate(shared);
            let _ = write!(text, "{variable} {number}");
            pair.fingerprint = xxh3_64(text.as_bytes());
        }
    }
}
