//! Holds the pairs of fields and arguments against the `//?` comments of a source, which list, with commas:
//!
//! | Item | Meaning |
//! |---|---|
//! | `[a]` | Names this line. |
//! | `this.x@a` | A use here, defined on line `a`, by `default`, or as a parameter of `f` (`entry:f`). |
//! | ... `intra-class`, `true`, `missed`, `unpredicted` | Its level, outcome and status, in this order. |
//!
//! A comment on a line of its own continues the one above.

use std::collections::BTreeMap;
use std::fs;

use crate::support::expectations::mismatches;
use crate::support::{Pair, Report, Sandbox, files_under};

#[derive(Clone, Copy, PartialEq)]
pub enum Listed {
    AllPairs,
    /// Only covered pairs are listed, without a level, an outcome or a status.
    CoveredPairs,
}

/// What differs between the report and the sources of a package.
pub fn differences(sandbox: &Sandbox, package: &str, report: &Report, listed: Listed) -> Vec<String> {
    let mut found = Vec::new();
    for source in files_under(&sandbox.path("src").join(package), "java") {
        let name = source.file_name().unwrap().to_str().unwrap();
        let (labels, expected) = comments(&fs::read_to_string(&source).unwrap());
        assert!(!expected.is_empty(), "{name} expects nothing");
        let is_own = |file: &String| file.rsplit('/').next() == Some(name);
        let methods = report.methods().filter(|(class, _)| class.source.as_ref().is_some_and(is_own));
        let pairs = methods.flat_map(|(_, method)| &method.pairs);
        let actual: Vec<_> = pairs
            .filter(|pair| pair.field.is_some() || pair.level.as_deref() != Some("intra-method"))
            .filter(|pair| pair.is_covered() || listed == Listed::AllPairs)
            .map(|pair| (pair.r#use.line, describe(pair, &labels, listed)))
            .collect();
        found.extend(mismatches(name, expected, actual));
    }
    found
}

/// The names of lines, and the other items with their lines.
fn comments(source: &str) -> (BTreeMap<u32, String>, Vec<(u32, String)>) {
    let mut labels = BTreeMap::new();
    let mut items = Vec::new();
    let mut line = 0;
    for (number, text) in (1..).zip(source.lines()) {
        let Some((code, list)) = text.split_once("//?") else { continue };
        if !code.trim().is_empty() {
            line = number;
        }
        for item in list.split(',').map(str::trim) {
            match item.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                Some(label) => {
                    labels.insert(line, label.to_owned());
                }
                None => items.push((line, item.to_owned())),
            }
        }
    }
    (labels, items)
}

fn describe(pair: &Pair, labels: &BTreeMap<u32, String>, listed: Listed) -> String {
    let def = match &pair.def {
        def if def.default => "default".into(),
        def if def.entry => format!("entry:{}", def.method.as_deref().unwrap()),
        def => labels.get(&def.line).cloned().unwrap_or_else(|| format!("line {}", def.line)),
    };
    let mut words = vec![format!("{}@{def}", pair.variable)];
    if listed == Listed::AllPairs {
        words.extend(pair.level.iter().chain(&pair.outcome).cloned());
        if !pair.is_covered() {
            words.push(pair.status.clone());
        }
        if pair.predicted.is_some() {
            words.push("unpredicted".into());
        }
    }
    words.join(" ")
}
