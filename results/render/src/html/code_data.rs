//! What a source page tells its scripts that is the same in each scope: its classes, methods, lines and branches.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use ducat_classfile::innermost_name;
use ducat_coverage::{ClassReport, Status};
use serde::{Serialize, Serializer};
use xxhash_rust::xxh3::Xxh3;

use super::names;
use super::page::Page;
use crate::source::SourceText;

const DECLARING_WORDS: [&str; 7] = ["class", "interface", "enum", "record", "object", "trait", "aspect"];

#[derive(Default, Serialize)]
pub(super) struct CodeData {
    pub classes: Vec<ClassData>,
    pub methods: Vec<MethodData>,
    pub lines: BTreeMap<u16, LineData>,
}

#[derive(Serialize)]
pub(super) struct ClassData {
    name: String,
    /// That of its declaration if that is found, or else of its first code.
    line: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct MethodData {
    /// An index into [`CodeData::classes`].
    pub class: usize,
    pub name: String,
    /// The line that its header is shown on.
    pub line: u16,
    /// Whether it has only the default arguments of the function on that line.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_for_defaults: bool,
}

#[derive(Serialize)]
pub(super) struct LineData {
    #[serde(serialize_with = "status_name")]
    pub status: Status,
    /// Each is a status and a sentence.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub branches: Vec<(&'static str, String)>,
    /// One set for each method that has code on the line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<usize>,
    /// Its missed branches, as in "never false".
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missed: Vec<String>,
}

/// Equal for two scopes whose [`CodeData`] of a page is the same. Under `--diff` they may keep different code.
pub(super) fn fingerprint(page: &Page) -> u64 {
    let mut hasher = Xxh3::new();
    for class in &page.classes {
        for method in &class.methods {
            (class.id, method.index).hash(&mut hasher);
            for (number, line) in &method.lines {
                (number, line.status.name()).hash(&mut hasher);
            }
            for (turn, status) in &method.branches {
                (turn.decision.offset, status.name()).hash(&mut hasher);
            }
        }
    }
    hasher.finish()
}

impl ClassData {
    pub fn of(class: &ClassReport, source: Option<&SourceText>) -> Self {
        let lines = class.methods.iter().map(|method| usize::from(method.line));
        let first_code = lines.filter(|&line| line != 0).min().unwrap_or(1);
        let declared = source.and_then(|source| declaration(source, innermost_name(&class.name), first_code));
        Self { name: names::of_class(class), line: declared.unwrap_or(first_code) }
    }
}

/// The line that declares a class. Of several with one name, it is the last that does not follow the class's code.
fn declaration(source: &SourceText, name: &str, first_code: usize) -> Option<usize> {
    let word = |token: usize| &source.text[source.tokens[token].span.clone()];
    let mut before_code = (1..source.tokens_on(first_code).end).rev();
    let token =
        before_code.find(|&token| word(token) == name && DECLARING_WORDS.contains(&word(token - 1)))?;
    Some(source.line_of(token))
}

impl LineData {
    pub fn new(status: Status) -> Self {
        Self { status, branches: Vec::new(), tests: Vec::new(), missed: Vec::new() }
    }
}

fn status_name<S: Serializer>(status: &Status, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(status.name())
}
