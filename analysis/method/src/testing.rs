//! Holds what an analysis finds against the comments of a Java file in `fixtures/`.
//!
//! A comment starts with `//?` and lists, with semicolons, all that is expected on its line. An entry such as `[a]`
//! only names the line, so that the pair of `x` which is defined there can be written `x@a`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use ducat_classfile::ClassFile;
use ducat_testing::Compiled;

use crate::feasibility::Project;
use crate::items::{AnalysedMethod, ClassItems, Pair};
use crate::{Class, Flow};

/// This crate's fixtures, and those of the end-to-end tests, in one call of javac.
static COMPILED: LazyLock<Compiled> = LazyLock::new(|| {
    let mut sources = BTreeMap::new();
    for folder in ["fixtures", "../../tests/fixtures/java8", "../../tests/fixtures/java17"] {
        for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap() {
            let entry = entry.unwrap();
            sources
                .insert(entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap());
        }
    }
    let files: Vec<_> = sources.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    ducat_testing::compile(&files)
});

pub struct Fixture<'a> {
    pub source: &'a str,
    pub class: &'a Class<'a>,
    pub items: ClassItems,
    pub methods: Vec<AnalysedMethod<'a>>,
    line_names: BTreeMap<u16, &'a str>,
}

impl Fixture<'_> {
    /// A pair as the comments write it, such as `x@entry` or `x@a true`.
    pub fn describe(&self, pair: &Pair) -> String {
        let definition = &self.items.definitions[pair.definition];
        let place = match definition.at {
            Some(at) => self.line_names.get(&at.line).map_or(at.line.to_string(), |&name| name.into()),
            None => "entry".into(),
        };
        let outcome = pair.turn.map_or(String::new(), |turn| format!(" {:?}", turn.outcome).to_lowercase());
        format!("{}@{place}{outcome}", definition.variable)
    }
}

/// `analyse` gives its findings in the class of this name, each with its line.
#[track_caller]
pub fn check(name: &str, analyse: impl FnOnce(&mut Fixture) -> Vec<(u16, String)>) {
    let source = fs::read_to_string(COMPILED.folder.join(format!("src/{name}.java"))).unwrap();
    let mut line_names = BTreeMap::new();
    let mut expected = Vec::new();
    for (line, text) in (1..).zip(source.lines()) {
        let Some((_, comment)) = text.split_once("//?") else { continue };
        for entry in comment.split(';').map(str::trim) {
            if let Some(line_name) = entry.strip_prefix('[') {
                line_names.insert(line, line_name.trim_end_matches(']'));
            } else {
                expected.push((line, entry.to_owned()));
            }
        }
    }
    assert!(!expected.is_empty(), "{name} expects nothing");
    let class = Class::parse(COMPILED.class(name)).unwrap();
    let (items, methods) = ClassItems::with_flows(&class, &|_| None);
    let mut problems = Vec::new();
    for found in analyse(&mut Fixture { source: &source, class: &class, items, methods, line_names }) {
        if let Some(position) = expected.iter().position(|entry| *entry == found) {
            expected.remove(position);
        } else {
            let (line, entry) = found;
            problems.push(format!("{name}.java:{line}: did not expect `{entry}`"));
        }
    }
    problems.extend(expected.iter().map(|(line, entry)| format!("{name}.java:{line}: expected `{entry}`")));
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

/// Visits the classes of all the fixtures, for a test that has its own way to the expected values.
pub fn for_each_class(mut visit: impl FnMut(&Class)) {
    for bytes in COMPILED.classes.values() {
        visit(&Class::parse(bytes).unwrap());
    }
}

/// The classes of all the fixtures.
pub fn project() -> Project<'static> {
    Project::new(COMPILED.classes.values().map(|bytes| ClassFile::parse(bytes).unwrap()))
}

/// Names a method in a failure's message.
pub fn name_of(flow: &Flow) -> String {
    format!("{}.{}", flow.method.class.file.name, ducat_classfile::display(flow.method.member.name))
}
