//! A data folder keeps the last whole run and the user's own files, whatever happens to a run.

use std::ops::Range;

use ducat_data::{MethodEvidence, Scope};

use super::*;
use crate::Error;

const OWN: &str = "the user's own\n";

/// A run in class scope, in which each class has reached these offsets.
fn run(checkout: &Checkout, classes: &[(StoredClass, Range<u16>)]) -> ExecutionData {
    let mut records = vec![Record::Project(checkout.project()), Record::RunScopes(Scope::Class.into())];
    for (class, offsets) in classes {
        let facts = offsets.clone().map(|offset| (ran(offset), true)).collect();
        let methods = vec![MethodEvidence { method: 0, depth: Depth::Pairs, facts }];
        records.extend([
            Record::Class(class.clone()),
            Record::Evidence { class: ClassId::of(&class.bytes), methods },
        ]);
    }
    ExecutionData::from_records(records)
}

/// Stores a run as `ducat run` does, and tells whether it replaced one that covered much more.
fn save(store: &Store, data: &ExecutionData) -> bool {
    let lock = store.lock().unwrap();
    let covers_much_less = data.is_complete() && store.keep_fuller_run(data).unwrap();
    store.save(store.stage(&lock, data).unwrap(), data, Vec::new()).unwrap();
    covers_much_less
}

fn previous(store: &Store) -> Option<ExecutionData> {
    store.previous().saved_run().unwrap()
}

#[test]
fn a_run_comes_back_as_it_was_saved() {
    let checkout = Checkout::new();
    let store = checkout.store();
    assert!(store.latest().unwrap().is_none() && store.saved_project().unwrap().is_none());
    let mut data = run(&checkout, &[(cart(), 0..3)]);
    data.project.build.encoding = Some("GBK".into());
    save(&store, &data);
    assert_eq!(store.saved_project().unwrap().as_ref(), Some(&data.project));
    let latest = store.latest().unwrap().unwrap();
    assert_eq!((latest.data, latest.is_from_session), (data, false));
}

#[test]
fn a_cut_file_gives_what_is_intact_and_a_later_format_is_refused() {
    let checkout = Checkout::new();
    let store = checkout.store();
    save(&store, &run(&checkout, &[(cart(), 0..2)]));
    let intact = fs::read(checkout.path(".ducat/coverage.bin")).unwrap();
    // Its last frame, the end, has 13 bytes.
    for lost in [3, 13] {
        checkout.write(".ducat/coverage.bin", &intact[..intact.len() - lost]);
        let data = store.saved_run().unwrap().unwrap();
        assert_eq!(reached(&data), [0, 1]);
        assert_incomplete(&data, "cut short or damaged");
    }
    checkout.write(".ducat/coverage.bin", b"ducat\0\x63\0");
    assert!(matches!(store.saved_run(), Err(Error::Newer { version: 99, .. })));
}

#[test]
fn a_run_that_was_never_stored_shows_once_its_ducat_has_gone() {
    let checkout = Checkout::new();
    let store = checkout.store();
    let whole = run(&checkout, &[(cart(), 0..3)]);
    save(&store, &whole);
    let lock = store.lock().unwrap();
    jvm(&store.start_run(&lock, &checkout.project()).unwrap(), &[7]).finish().unwrap();
    assert!(matches!(store.lock(), Err(Error::Busy(_))));
    assert_eq!(store.latest().unwrap().unwrap().data, whole);
    assert_eq!(store.latest_without_runs(&lock).unwrap().unwrap().data, whole);
    assert_eq!(reached(&store.latest_locked(&lock).unwrap().unwrap().data), [7]);

    drop(lock);
    let latest = store.latest().unwrap().unwrap();
    assert_eq!((reached(&latest.data), latest.is_from_session), (vec![7], true));
    assert_incomplete(&latest.data, "ducat was stopped");
    assert_eq!(previous(&store), Some(whole));
}

#[test]
fn the_agents_session_adds_to_the_stored_run_until_the_next() {
    let checkout = Checkout::new();
    let store = checkout.store();
    let stored = run(&checkout, &[(cart(), 0..2)]);
    save(&store, &stored);
    let session = store.start_agent(&checkout.project()).unwrap();
    jvm(&session, &[7]).finish().unwrap();
    let both = store.latest().unwrap().unwrap().data;
    assert_eq!((reached(&both), both.partial_scopes()), (vec![0, 1, 7], Scope::Class.into()));

    save(&store, &stored);
    assert_eq!(store.latest().unwrap().unwrap().data, stored);
    assert!(session.config().is_some());
}

#[test]
fn the_last_whole_run_outlives_small_and_incomplete_ones() {
    let checkout = Checkout::new();
    let store = checkout.store();
    let suite = run(&checkout, &[(cart(), 0..20)]);
    let one_test = run(&checkout, &[(cart(), 0..2)]);
    let mut interrupted = suite.clone();
    interrupted.notes.insert(Note::Incomplete("killed".into()));
    save(&store, &suite);
    for later in [&one_test, &one_test, &interrupted, &one_test] {
        save(&store, later);
        assert_eq!(previous(&store).as_ref(), Some(&suite));
    }
    save(&store, &suite);
    assert_eq!(previous(&store), None);
}

#[test]
fn a_run_covers_much_less_if_it_loses_a_tenth_of_what_still_exists() {
    let checkout = Checkout::new();
    checkout.write("tax/pom.xml", "");
    let check = |earlier: &[_], later: &[_], expected: bool| {
        let store = Store::at(tempfile::tempdir_in(checkout.path("")).unwrap().keep());
        save(&store, &run(&checkout, earlier));
        assert_eq!(save(&store, &run(&checkout, later)), expected, "{later:?}");
        assert_eq!(previous(&store).is_some(), expected);
    };
    let whole_cart = [(cart(), 0..20)];
    check(&whole_cart, &[(cart(), 0..19)], false);
    check(&whole_cart, &[(cart(), 0..18)], true);
    // As much, though not the same.
    check(&whole_cart, &[(cart(), 10..30)], false);
    // A recompiled class goes by the number of its facts.
    check(&whole_cart, &[(class("", "Cart", 2), 50..69)], false);
    check(&whole_cart, &[(class("", "Cart", 2), 0..18)], true);

    // A class that is absent has been deleted, unless its module is still there and was not built.
    let with_class_in = |module| [(cart(), 0..20), (class(module, "Other", 1), 0..20)];
    check(&with_class_in(""), &whole_cart, false);
    check(&with_class_in("deleted"), &whole_cart, false);
    check(&with_class_in("tax"), &whole_cart, true);
}

#[test]
fn a_file_of_the_users_with_one_of_ducats_names_is_refused_and_stays() {
    for name in
        ["coverage.bin", "previous/coverage.bin", "previous", "runs", "agent/settings.bin", "selected"]
    {
        let checkout = Checkout::new();
        let store = checkout.store();
        let file = format!(".ducat/{name}");
        checkout.write(&file, OWN);
        let error = match name {
            "agent/settings.bin" => store.start_agent(&checkout.project()).err(),
            "selected" => store.note_selection(Some(&["CartTest"])).err(),
            _ => store.lock().err(),
        };
        assert!(matches!(error, Some(Error::Foreign(path)) if path == checkout.path(&file)), "{name}");
        assert!(store.selection().is_none());
        store.note_selection(None).unwrap();
        assert_eq!(fs::read_to_string(checkout.path(&file)).unwrap(), OWN);
    }
}

#[test]
fn what_an_earlier_ducat_has_left_is_recognised_and_removed() {
    let checkout = Checkout::new();
    let store = checkout.store();
    let data = run(&checkout, &[(cart(), 0..2)]);
    save(&store, &data);
    let staged = [".ducat/.tmpAbC123", ".ducat/.tmp-ducat-draft-AbC123", ".ducat/previous/.tmpAbC123"];
    for file in staged {
        checkout.write(file, b"ducat\0\x01\0\xd0\xca");
    }
    checkout.write(".ducat/.tmpOwn123", OWN);
    checkout.write(".ducat/selected", "ATest\nBTest");
    assert_eq!(store.selection().unwrap(), ["ATest", "BTest"]);

    save(&store, &data);
    for file in staged.iter().chain(&[".ducat/selected"]) {
        assert!(!checkout.path(file).exists(), "{file}");
    }
    assert!(checkout.path(".ducat/.tmpOwn123").exists());
}

#[test]
fn a_clean_during_a_run_costs_neither_the_stored_run_nor_a_selection() {
    let checkout = Checkout::new();
    let store = Store::at(checkout.path("build/ducat"));
    let earlier = run(&checkout, &[(cart(), 0..2)]);
    save(&store, &earlier);
    let lock = store.lock().unwrap();
    let session = store.start_run(&lock, &checkout.project()).unwrap();
    store.note_selection(Some(&["CartTest"])).unwrap();
    fs::remove_dir_all(checkout.path("build")).unwrap();
    assert!(matches!(store.lock(), Err(Error::Busy(_))));

    let (reopened, _) = store.open_run(&lock).unwrap();
    assert_eq!(reopened.folder(), session.folder());
    assert_eq!(store.selection().unwrap(), ["CartTest"]);
    assert_eq!(store.saved_run().unwrap(), Some(earlier));
    store.abandon(&session);
    assert!(!session.folder().exists());
}
