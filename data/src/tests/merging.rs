//! Shards in any order and any number of times give one result, and an appended run outdates what it should.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

use super::{class, id, loaded, merged, ran, reached, run};
use crate::Scope::{Class, Method, State};
use crate::*;

/// Tests of the class `Cart`, each with its outcome and the offset that it reached.
fn tests(list: &[(&str, TestOutcome, u16)]) -> Record {
    let mut tests = Tests::default();
    for (&(name, outcome, offset), index) in list.iter().zip(0..) {
        tests.list.push(Test { name: name.into(), outcome, overlapped: false });
        let group = TestedFacts { tests: [index].into(), facts: vec![(0, ran(offset))] };
        tests.classes.entry(id(&class("Cart", 1))).or_default().push(group);
    }
    Record::Tests(tests)
}

/// For each test its outcome and its facts, which unlike its index do not depend on the order of shards.
fn by_name(tests: &Tests) -> BTreeMap<&str, (TestOutcome, BTreeSet<Fact>)> {
    let mut named = BTreeMap::new();
    for (test, index) in tests.list.iter().zip(0..) {
        let groups = tests.classes.values().flatten().filter(|group| group.tests.contains(index));
        let facts = groups.flat_map(|group| &group.facts).map(|&(_, fact)| fact).collect();
        named.insert(test.name.as_str(), (test.outcome, facts));
    }
    named
}

/// A test class that ran one test and read one file.
fn footprint(test_class: &str, file: &str) -> Record {
    let footprint = Footprint { used: [0].into(), tests: Some([file.into()].into()), ..Footprint::default() };
    Record::Footprints(Footprints {
        inputs: vec![(Input::File(file.into()), 7)],
        classes: [(test_class.into(), footprint)].into(),
        sources: [("Cart.java".into(), file.len() as u64)].into(),
        ..Footprints::default()
    })
}

fn times(started: u64, has_failed: bool) -> Record {
    let started = SystemTime::UNIX_EPOCH + Duration::from_secs(started);
    Record::Times(RunTimes { started, ended: started + Duration::from_secs(1), has_failed })
}

fn files(hashes: &[(&str, u64)]) -> Record {
    let hashes = hashes.iter().map(|&(path, hash)| (path.into(), hash)).collect();
    Record::Files(ProjectFiles { listed: SystemTime::UNIX_EPOCH, ..ProjectFiles::of(hashes) })
}

/// Three runs that overlap in every kind of data.
fn shards() -> [ExecutionData; 3] {
    use TestOutcome::{Failed, Passed};
    let cart = class("Cart", 1);
    let refused = |reason: &str| Record::Refused { class: id(&class("Huge", 1)), reason: reason.into() };
    let source = |hash| Record::Source {
        classes: vec![id(&cart)],
        stamp: SourceStamp { hash, lines: 9, ignore_comments: Vec::new() },
    };
    let excluding =
        |glob: &str| Record::Project(Project { exclude: vec![glob.into()], ..Project::default() });
    let one = [
        excluding("mail.*"),
        Record::Class(class("Tax", 1)),
        refused("it is too large"),
        source(1),
        tests(&[("adds", Passed, 0), ("clears", Passed, 0)]),
        footprint("CartTest", "prices.txt"),
        times(20, false),
        files(&[("pom.xml", 1), ("big.bin", ProjectFiles::UNHASHED)]),
    ];
    let two = [
        excluding("gen.*"),
        refused("it is damaged"),
        source(2),
        tests(&[("clears", Failed, 2)]),
        footprint("CartTest", "rates.txt"),
        times(10, true),
        files(&[("pom.xml", 2), ("big.bin", 5)]),
    ];
    let three = [Record::Note(Note::Incomplete("killed".into())), footprint("TaxTest", "rates.txt")];
    [
        run(State, loaded(&cart, &[0]).into_iter().chain(one)),
        run(State | Class, loaded(&cart, &[2]).into_iter().chain(two)),
        run(State, loaded(&class("Tax", 1), &[1]).into_iter().chain(three)),
    ]
}

#[test]
fn shards_add_up() {
    let [one, two, three] = shards();
    let all = merged(&[&one, &two, &three]);
    assert_eq!(reached(&all, &class("Cart", 1)), Some(vec![0, 2]));
    assert_eq!(reached(&all, &class("Tax", 1)), Some(vec![1]));
    assert_eq!(all.project.exclude, ["gen.*", "mail.*"]);
    assert_eq!(by_name(&all.tests)["clears"], (TestOutcome::Failed, [ran(0), ran(2)].into()));
    assert_eq!(Record::Times(all.times.unwrap()), times(10, true));
    assert!(!all.is_complete());

    let read: Vec<_> = all.footprints.inputs_of(&all.footprints.classes["CartTest"].used).cloned().collect();
    assert_eq!(read, ["prices.txt", "rates.txt"].map(|file| Input::File(file.into())));
    let hashes = &all.footprints.files.as_ref().unwrap().hashes;
    assert_eq!([hashes["pom.xml"], hashes["big.bin"]], [ProjectFiles::UNKNOWN, 5]);
}

#[test]
fn neither_the_order_of_shards_nor_a_repeated_one_matters() {
    let [a, b, c] = &shards();
    let expected = merged(&[a, b, c]);
    let nested = merged(&[c, a]);
    let orders: [&[&ExecutionData]; 8] = [
        &[a, c, b],
        &[b, a, c],
        &[b, c, a],
        &[c, a, b],
        &[c, b, a],
        &[a, a, b, c, b],
        &[b, &nested],
        &[&expected, &expected],
    ];
    for (case, order) in orders.into_iter().enumerate() {
        let mut actual = merged(order);
        assert_eq!(by_name(&actual.tests), by_name(&expected.tests), "case {case}");
        actual.tests = expected.tests.clone();
        assert_eq!(actual, expected, "case {case}");
    }
}

#[test]
fn data_comes_back_from_its_records() {
    for shard in shards() {
        assert_eq!(ExecutionData::from_records(shard.records().collect()), shard);
    }
}

#[test]
fn a_method_is_as_deep_as_its_shallowest_run() {
    let cart = class("Cart", 1);
    let shallow = MethodEvidence { method: 0, depth: Depth::Branches("too large".into()), facts: Vec::new() };
    let shallow = run(Method, [Record::Evidence { class: id(&cart), methods: vec![shallow] }]);
    let deep = run(Method, loaded(&cart, &[0]));
    for all in [merged(&[&shallow, &deep]), merged(&[&deep, &shallow])] {
        assert_eq!(
            all.classes[&id(&cart)].methods.as_ref().unwrap()[&0].depth,
            Depth::Branches("too large".into())
        );
    }
}

#[test]
fn each_build_that_ran_is_kept_and_the_class_is_named() {
    let [old, new, idle] = [1, 2, 3].map(|build| class("Cart", build));
    let shards = [
        run(Method, loaded(&old, &[0])),
        run(Method, loaded(&new, &[1])),
        run(Method, [Record::Class(idle)]),
    ];
    let all = merged(&shards.each_ref());
    assert_eq!(BTreeSet::from_iter(all.classes.keys().copied()), [id(&old), id(&new)].into());
    assert_eq!(all.notes, [Note::Differs { class: "Cart".into() }].into());
}

#[test]
fn classes_of_one_name_in_two_modules_do_not_differ() {
    let in_module = |module, build| {
        let mut shard = run(Method, loaded(&class("Main", build), &[0]));
        shard.move_into_module(module);
        shard
    };
    let all = merged(&[&in_module("app", 1), &in_module("core", 2)]);
    let paths: BTreeSet<_> =
        all.classes.values().map(|class| &*class.file.as_ref().unwrap().origin).collect();
    assert_eq!(paths, ["app/target/classes/Main.class", "core/target/classes/Main.class"].into());
    assert_eq!(all.notes, BTreeSet::new());
}

#[test]
fn appending_forgets_what_was_recompiled_or_deleted() {
    let [kept, old, deleted, elsewhere] = ["Cart", "Tax", "Refund", "Mail"].map(|name| class(name, 1));
    let new = class("Tax", 2);
    let earlier =
        run(Method, [&kept, &old, &deleted, &elsewhere].into_iter().flat_map(|class| loaded(class, &[0])));
    let mut later = run(Method, [&kept, &new].into_iter().flat_map(|class| loaded(class, &[1])));
    assert_eq!(earlier.recompiled_in(&later), [(id(&old), id(&new))]);

    assert_eq!(later.append_to(earlier, |file| file.name != "Mail"), ["Tax".into()].into());
    assert_eq!(reached(&later, &kept), Some(vec![0, 1]));
    assert_eq!(reached(&later, &new), Some(vec![1]));
    assert_eq!(reached(&later, &elsewhere), Some(vec![0]));
    assert_eq!((later.classes.len(), later.notes.len()), (3, 0));
}

#[test]
fn a_test_that_is_appended_replaces_its_earlier_run() {
    use TestOutcome::{Failed, Passed};
    let cart = || Record::Class(class("Cart", 1));
    let earlier = run(Method, [cart(), tests(&[("adds", Failed, 0), ("clears", Failed, 1)])]);
    let mut later = run(Method, [cart(), tests(&[("clears", Passed, 2)])]);
    later.append_to(earlier, |_| false);
    let expected = [("adds", (Failed, [ran(0)].into())), ("clears", (Passed, [ran(2)].into()))];
    assert_eq!(by_name(&later.tests), expected.into());

    later.tests.remove(&[0].into());
    assert_eq!(by_name(&later.tests), [("adds", (Failed, [ran(0)].into()))].into());
}

#[test]
fn a_version_that_ran_wins_over_a_newer_file_that_did_not() {
    let [ran_first, compiled_later] = [1, 2].map(|build| class("Cart", build));
    let both =
        run(Method, loaded(&ran_first, &[0]).into_iter().chain([Record::Class(compiled_later.clone())]));

    let mut after_run = both.clone();
    after_run.prefer_loaded_classes();
    let files: Vec<_> = after_run.classes.values().flat_map(|class| &class.file).collect();
    assert_eq!(files, [&StoredClass { mismatch: true, ..ran_first }]);

    let mut after_recompile = both;
    after_recompile.drop_outdated_classes();
    assert_eq!(Vec::from_iter(after_recompile.classes.into_keys()), [id(&compiled_later)]);
}
