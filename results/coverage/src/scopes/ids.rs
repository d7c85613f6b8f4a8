//! The hashes for the ids of pairs that reach from one method to another.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

/// Hashes the names of a pair's parts. They have no line or offset, so edits elsewhere keep the id.
#[derive(Default)]
pub(super) struct StableIds {
    /// How many pairs have had each text.
    namesakes: FxHashMap<u64, u64>,
}

impl StableIds {
    /// Pairs with the same names are told apart by their order.
    pub fn next(&mut self, names: &[&str]) -> u64 {
        let hash = xxh3_64(names.join(" ").as_bytes());
        let repeat = *self.namesakes.entry(hash).and_modify(|count| *count += 1).or_default();
        xxh3_64([hash, repeat].map(u64::to_le_bytes).as_flattened())
    }
}

/// A method's name without a lambda's number, since lambdas are numbered through the whole class.
pub(super) fn stem(method_name: &str) -> &str {
    method_name.trim_end_matches(|letter: char| method_name.contains('$') && letter.is_ascii_digit())
}
