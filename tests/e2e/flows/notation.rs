//! Holds the pairs of flow scope against the `//>` comments of some sources, which list, with commas:
//!
//! | Item | Meaning |
//! |---|---|
//! | `[a]` | Names this line, for all the files. |
//! | `+0@a` | A use here is covered with the origin `0` of line `a`. An operation is `op`, and a parameter is `@entry`. |
//! | `-`, `!`, `~` in place of `+` | It is missed; infeasible; missed until the further tests have run. |
//! | ... `true` | The outcome of a p-use. |

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use crate::support::expectations::mismatches;
use crate::support::{Pair, Report};

/// A file that has no such comment is passed over. In any other, every pair must be listed.
#[track_caller]
pub fn check(sources: &[PathBuf], report: &Report, has_further_tests: bool) {
    let mut labels = BTreeMap::new();
    let mut expected = BTreeMap::<String, Vec<(u32, String)>>::new();
    for source in sources {
        let name = source.file_name().unwrap().to_str().unwrap().to_owned();
        for (line, text) in (1..).zip(fs::read_to_string(source).unwrap().lines()) {
            for item in
                text.split_once("//>").into_iter().flat_map(|(_, list)| list.split(',')).map(str::trim)
            {
                let items = expected.entry(name.clone()).or_default();
                match item.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                    Some(label) => _ = labels.insert((name.clone(), line), label.to_owned()),
                    None => {
                        items.push((line, item.replacen('~', if has_further_tests { "+" } else { "-" }, 1)))
                    }
                }
            }
        }
    }
    assert!(!expected.is_empty(), "no file expects anything");
    let file_of = |class: &str| {
        let source = report.class(class).source.as_deref().unwrap();
        source.rsplit('/').next().unwrap().to_owned()
    };
    let describe = |pair: &Pair| {
        let status = match pair.status.as_str() {
            "covered" => '+',
            "missed" => '-',
            _ => '!',
        };
        let place = match labels.get(&(file_of(pair.def.class.as_deref().unwrap()), pair.def.line)) {
            _ if pair.def.entry => "entry".into(),
            Some(label) => label.clone(),
            None => format!("line {}", pair.def.line),
        };
        let outcome = pair.outcome.as_ref().map_or(String::new(), |outcome| format!(" {outcome}"));
        (pair.r#use.line, format!("{status}{}@{place}{outcome}", pair.def.text.as_deref().unwrap_or("op")))
    };
    let mut differences = Vec::new();
    for (name, expected) in expected {
        let methods = report.methods().filter(|(class, _)| file_of(&class.name) == name);
        let actual: Vec<_> = methods.flat_map(|(_, method)| &method.pairs).map(describe).collect();
        differences.extend(mismatches(&name, expected, actual));
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
