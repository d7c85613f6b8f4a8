//! The samples in `tests/formats`, which releases have written. `tests/e2e/formats.rs` says what each is of, and checks
//! their reports.

use std::path::Path;

use ducat_data::Scope::{Class, Context, Method, Path as DuPath, Relation, State};
use ducat_data::{Input, ScopeSet};
use walkdir::WalkDir;

use super::*;
use crate::frames::{self, Contents};

fn samples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/formats/1")
}

fn sample(name: &str) -> Store {
    Store::at(samples().join(name))
}

/// A reader skips a record that it cannot decode, so a report alone would not show every loss.
#[test]
fn every_record_of_every_sample_decodes_and_gives_its_bytes_again() {
    let mut count = 0;
    for entry in WalkDir::new(samples()) {
        let path = entry.unwrap().into_path();
        if !path.extension().is_some_and(|extension| extension == "bin" || extension == "journal") {
            continue;
        }
        let bytes = fs::read(&path).unwrap();
        let mut again = frames::header();
        frames::append(&mut again, Contents::decode(&bytes).unwrap().records).unwrap();
        assert!(again == bytes, "{path:?}");
        count += 1;
    }
    assert!(count >= 23, "{count}");
}

#[test]
fn each_stored_run_has_the_scopes_that_it_was_made_with() {
    let none = ScopeSet::empty();
    let cases = [
        ("data", Method.into(), none),
        ("deep", Method | State | DuPath, none),
        ("class", Method | Class, none),
        ("relation", Method | Relation, none),
        ("context", Method | Class | Context, none),
        ("partial", Method | DuPath | Class | Relation, Class | Relation),
        ("scopes", Method | DuPath | Class | Relation, Class | Relation),
    ];
    for (name, scopes, partial) in cases {
        let run = sample(name).saved_run().unwrap().unwrap();
        assert_eq!(
            (run.scopes(), run.partial_scopes(), run.is_complete()),
            (scopes, partial, true),
            "{name}"
        );
    }
}

#[test]
fn the_settings_of_each_session_ask_for_the_scopes_that_it_was_made_with() {
    let cases = [
        ("data", Method.into()),
        ("class", Method | Class),
        ("relation", Method | Relation),
        ("context", Method | Class | Context),
        ("partial", Method | DuPath | Relation),
        ("scopes", Method | DuPath | Relation),
    ];
    for (name, scopes) in cases {
        let config = Session::at(samples().join(name).join("agent")).config().unwrap();
        assert_eq!(config.scopes, scopes, "{name}");
    }
}

#[test]
fn a_stored_run_has_its_footprints() {
    let run = sample("select").saved_run().unwrap().unwrap();
    let all = &run.footprints;
    let late = &all.classes["canteen.LateTest"];
    let inputs: Vec<_> = all.inputs_of(&late.used).chain(all.inputs_of(&late.inherited)).collect();
    assert!(inputs.contains(&&Input::Resource("canteen/menu.txt".into())));
    assert!(inputs.contains(&&Input::Method { class: "canteen.Prices".into(), method: "rent()I".into() }));
    assert_eq!((all.classes.len(), run.times.unwrap().has_failed), (6, false));
}

#[test]
fn a_stored_project_has_its_build() {
    let project = sample("build-model").saved_project().unwrap().unwrap();
    let module = &project.build.modules[0];
    assert_eq!(module.encoding.as_deref(), Some("ISO-8859-1"));
    assert_eq!(module.runners[0].includes[0], "**/*Test.java");
}
