//! The bytes of stored types, written out from postcard's wire format. A failure here means that old data no longer
//! opens.
//!
//! A variant is its index, a number is a varint, a list or a text is its length and its items, and an option starts
//! with 0 or 1. Structs, tuples and arrays are only their parts.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::*;

const ID: &[u8] = b"0123456789abcdef";

fn class_id() -> ClassId {
    postcard::from_bytes(ID).unwrap()
}

#[track_caller]
fn check<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: T, parts: &[&[u8]]) {
    let bytes = parts.concat();
    assert_eq!(postcard::to_stdvec(&value).unwrap(), bytes, "{value:?}");
    assert_eq!(postcard::from_bytes(&bytes), Ok(value));
}

/// Checks that these are the first variants of their enum, in order.
#[track_caller]
fn check_order<T: Serialize + Debug>(variants: impl IntoIterator<Item = T>) {
    for (variant, index) in variants.into_iter().zip(0..) {
        assert_eq!(postcard::to_stdvec(&variant).unwrap()[0], index, "{variant:?}");
    }
}

fn list(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.into()).collect()
}

#[test]
fn facts() {
    let exit = Exit { from: 5, to: Some(300) };
    check(Fact::Ran { first: 1, last: 2 }, &[&[0, 1, 2]]);
    check(Fact::Left(exit), &[&[1, 5, 1, 0xAC, 0x02]]);
    check(Fact::Reached { read: 4, written: Some(3), exit: None }, &[&[2, 4, 1, 3, 0]]);
    check(Fact::ReachedState { changes: 9, read: 4, written: Some(3), exit: None }, &[&[3, 9, 4, 1, 3, 0]]);
    check(Fact::Took { read: 9, trail: [1, 2, 3, 4] }, &[&[4, 9, 1, 2, 3, 4]]);
    check(Fact::Watched(Layer::State(7)), &[&[5, 0, 7]]);
    check(
        Fact::Met { read: 9, writer: WriterId::from_hash(0x0004_0003_0002_0001), exit: None },
        &[&[6, 9, 1, 2, 3, 0]],
    );
    // XXH3's published hashes of the empty input.
    check(
        Fact::Received { at: 9, class: NameHash::of("") },
        &[&[7, 9], &0x2D06_8005_38D3_94C2_u64.to_be_bytes()],
    );
    check(ClassId::of(&[]), &[&0x99AA_06D3_0147_98D8_6001_C324_468D_497F_u128.to_be_bytes()]);
    check_order([Layer::State(0), Layer::Paths, Layer::Class, Layer::Relations, Layer::Receiver(0)]);
    check_order([Depth::Pairs, Depth::Branches(String::new()), Depth::Nothing(String::new())]);
}

#[test]
fn records_of_a_class() {
    let class = class_id();
    let fact = Fact::Ran { first: 1, last: 2 };
    let file = StoredClass {
        name: "A".into(),
        origin: "p".into(),
        mismatch: true,
        inlined_from: vec![class],
        bytes: vec![0xCA],
    };
    check(Record::Class(file), &[b"\x02\x01A\x01p\x01\x01", ID, &[1, 0xCA]]);

    let claims = vec![Claim { site: 6, mask: 7, fact }];
    let table = SiteTable { sites: 8, methods: vec![MethodSites { method: 5, depth: Depth::Pairs, claims }] };
    let table_bytes = &[8, 1, 5, 0, 1, 6, 7, 0, 1, 2];
    check(Record::Sites { class, first_site: 9, table: table.clone() }, &[&[3], ID, &[9], table_bytes]);
    check(EmbeddedTable { original: class, table }, &[ID, table_bytes]);
    check(Record::Hits(vec![(8, 9)]), &[&[4, 1, 8, 9]]);

    let methods = vec![MethodEvidence { method: 5, depth: Depth::Pairs, facts: vec![(fact, true)] }];
    check(Record::Evidence { class, methods }, &[&[5], ID, &[1, 5, 0, 1, 0, 1, 2, 1]]);
    check(Record::Refused { class, reason: "r".into() }, &[&[7], ID, b"\x01r"]);

    let comment = IgnoreComment { line: 3, words: "w".into(), code_line: 4, code: "c".into() };
    let stamp = SourceStamp { hash: 7, lines: 9, ignore_comments: vec![comment] };
    check(Record::Source { classes: vec![class], stamp }, &[&[8, 1], ID, b"\x07\x09\x01\x03\x01w\x04\x01c"]);

    let changes =
        [(5, MethodChanges { changes: vec![Change { at: 7, load: 6 }], blind_loads: vec![9] })].into();
    check(Record::Changes { class, changes }, &[&[13], ID, &[1, 5, 1, 7, 6, 1, 9]]);
    check(Record::Generated(vec![class]), &[&[28, 1], ID]);
    check(Record::NeverNull { class, members: [7].into() }, &[&[32], ID, &[1, 7]]);
    check(Record::PooledSites { class, first_site: 7, key: class }, &[&[35], ID, &[7], ID]);
    let (name, origin) = ("A".into(), "o".into());
    let file = StoredClass { name, origin, mismatch: false, inlined_from: Vec::new(), bytes: vec![9] };
    let table = SiteTable { sites: 3, methods: Vec::new() };
    check(Record::Pooled { key: class, file, table }, &[&[34], ID, b"\x01A\x01o\x00\x00\x01\x09", &[3, 0]]);
}

#[test]
fn records_of_a_project() {
    let project = Project {
        folder: "f".into(),
        classes: vec!["c".into()],
        modules: vec!["m".into()],
        include: list(&["i"]),
        exclude: list(&["e"]),
        build: Build::default(),
    };
    check(Record::Project(project), &[b"\x01\x01f\x01\x01c\x01\x01m\x01\x01i\x01\x01e"]);

    let runner = Runner {
        kind: RunnerKind::Gradle,
        name: "n".into(),
        includes: list(&["i"]),
        excludes: list(&[]),
        has_run: true,
    };
    let module = Module {
        folder: "f".into(),
        build_folder: Some("b".into()),
        classes: list(&["c"]),
        other_outputs: list(&["o"]),
        sources: list(&["s"]),
        test_sources: list(&["t"]),
        resources: list(&["r"]),
        generated: list(&["g"]),
        encoding: Some("e".into()),
        runners: vec![runner],
    };
    let folders = b"\x01f\x01\x01b\x01\x01c\x01\x01o\x01\x01s\x01\x01t\x01\x01r\x01\x01g";
    let build = Build { modules: vec![module], encoding: None };
    check(Record::Build(build), &[&[27, 1], folders, b"\x01\x01e", b"\x01\x02\x01n\x01\x01i\x00\x01", &[0]]);
    check_order([RunnerKind::Surefire, RunnerKind::Failsafe, RunnerKind::Gradle]);
}

#[test]
fn records_of_settings() {
    check(Record::PerTest, &[&[9]]);
    check(Record::Scopes(StateAndPath { state: true, path: false }), &[&[12, 1, 0]]);
    check(
        Record::Libraries(Libraries { java_home: Some("j".into()), class_path: Vec::new() }),
        &[b"\x0e\x01\x01j\x00"],
    );
    check(Record::Overrides(vec![Override::new("p", "changes 3").unwrap()]), &[b"\x0f\x01\x01p\x00\x01\x03"]);
    check(Record::ClassScope(true), &[&[16, 1]]);
    check(Record::RelationScope(true), &[&[17, 1]]);
    check(Record::ContextScope(true), &[&[21, 1]]);
    check(Record::Watch(list(&["A"])), &[b"\x17\x01\x01A"]);
    check(Record::Explorer, &[&[26]]);
    check(Record::RunScopes(Scope::Method | Scope::Path), &[b"\x1f\x02\x06method\x04path"]);
}

#[test]
fn a_scope_that_a_later_release_adds_is_passed_over() {
    let record = postcard::from_bytes(b"\x1f\x03\x06method\x06future\x05class");
    assert_eq!(record, Ok(Record::RunScopes(Scope::Method | Scope::Class)));
}

#[test]
fn notes() {
    let text = String::new;
    check(Record::End, &[&[0]]);
    check(
        Record::Note(Note::LoadedElsewhere { class: "A".into(), location: "l".into() }),
        &[b"\x06\x02\x01A\x01l"],
    );
    check(Note::IdleGlob { setting: "s".into(), glob: "g".into() }, &[b"\x05\x01s\x01g"]);
    check_order([
        Note::Incomplete(text()),
        Note::Warning(text()),
        Note::LoadedElsewhere { class: text(), location: text() },
        Note::Differs { class: text() },
        Note::MissingClass(text()),
    ]);
    use JvmProblem::*;
    let problems = [
        CannotRecord,
        Panic,
        Signal,
        LinkedClasses,
        WritesArchive,
        BuildStepWritesArchive,
        ToolWritesArchive,
    ];
    assert_eq!(problems.map(|problem| problem as u8), [0, 1, 2, 3, 4, 5, 6]);
}

#[test]
fn records_of_reads_and_calls() {
    let mut builder = ReadTableBuilder::default();
    let frame = StackFrame { class: class_id(), method: 5, line: 6 };
    let read = builder.numbers(&FieldName { class: "A".into(), name: "f".into() }, [&[], &[frame], &[frame]]);
    builder.add(read);
    let stacks = &[2, 0, 1, 0];
    check(
        Record::Reads(builder.take()),
        &[&[22, 0, 0, 0], b"\x01\x01A\x01f", &[1], ID, &[5, 6], stacks, &[1, 0, 0, 1, 1]],
    );
    check(builder.take(), &[&[1, 1, 2], &[0, 0, 0, 0]]);

    let call = ObservedCall {
        class: "A".into(),
        before: Some(7),
        method: "m".into(),
        descriptor: "d".into(),
        arguments: list(&[WITHHELD]),
        thrown: None,
        after: Some(8),
    };
    check(Record::Watched("A".into()), &[b"\x18\x01A"]);
    check(Record::Calls(vec![call]), &[b"\x19\x01\x01A\x01\x07\x01m\x01d\x01\x01?\x00\x01\x08"]);
}

/// A Roaring bitmap of one small number in its portable format, with its length before it: the cookie 12346, one
/// container, its key and its size less one, its offset, and the number.
fn set_of(number: u8) -> [u8; 19] {
    [18, 0x3A, 0x30, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 16, 0, 0, 0, number, 0]
}

fn second(number: u64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(number)
}

#[test]
fn records_of_tests() {
    use TestOutcome::{Aborted, Failed, Passed, Unfinished};
    check_order([Aborted, Passed, Unfinished, Failed]);
    let boundary = TestBoundary::Ended { test: 7, outcome: Failed };
    check(Record::Boundary { hits: vec![(8, 9)], boundary: boundary.clone() }, &[&[10, 1, 8, 9, 1, 7, 3]]);
    check_order([
        TestBoundary::Started { name: String::new() },
        boundary,
        TestBoundary::Withdrawn { test: 0 },
    ]);

    let test = Test { name: "t".into(), outcome: Failed, overlapped: true };
    let group = TestedFacts { tests: [0].into(), facts: vec![(5, Fact::Ran { first: 1, last: 2 })] };
    let tests = Tests { list: vec![test], classes: [(class_id(), vec![group])].into() };
    check(Record::Tests(tests), &[b"\x0b\x01\x01t\x03\x01", &[1], ID, &[1], &set_of(0), &[1, 5, 0, 1, 2]]);

    check(
        Record::Times(RunTimes { started: second(7), ended: second(8), has_failed: true }),
        &[&[20, 7, 0, 8, 0, 1]],
    );
    let class_run = TestClassRun { time: Duration::new(7, 8), members: ["B".into()].into() };
    check(Record::TestClasses([("A".into(), class_run)].into()), &[b"\x1d\x01\x01A\x07\x08\x01\x01B"]);
}

#[test]
fn records_of_footprints() {
    let footprint = Footprint {
        used: [1].into(),
        inherited: [2].into(),
        unseen: [3].into(),
        tests: None,
        has_failed: true,
    };
    let footprints = Footprints {
        inputs: vec![(Input::Method { class: "A".into(), method: "m".into() }, 7)],
        classes: [("T".into(), footprint)].into(),
        roots: ["r".into()].into(),
        sources: [("s".into(), 8)].into(),
        runs: BTreeMap::new(),
        files: None,
    };
    let sets = [1, 2, 3].map(set_of).concat();
    check(
        Record::Footprints(footprints),
        &[b"\x13\x01\x00\x01A\x01m\x07", b"\x01\x01T", &sets, &[0, 1], b"\x01\x01r\x01\x01s\x08"],
    );

    let files = ProjectFiles {
        listed: second(7),
        hashes: [("h".into(), 8)].into(),
        edited_meanwhile: ["e".into()].into(),
        written: ["w".into()].into(),
        outlines: [("o".into(), SourceOutline { rest: 9, bodies: [("b".into(), 6)].into() })].into(),
    };
    check(Record::Files(files), &[b"\x1e\x07\x00\x01\x01h\x08\x01\x01e\x01\x01w\x01\x01o\x09\x01\x01b\x06"]);

    use Input::*;
    let text = String::new;
    check_order([
        Method { class: text(), method: text() },
        Declarations(text()),
        Constant { class: text(), field: text() },
        Class(text()),
        Resource(text()),
        Bundle(text()),
        File(text()),
        Presence(text()),
        Listing(text()),
        Library(text()),
        BuildFile(text()),
        Jdk(None),
        AllClasses,
        AllResources,
        Unread(text()),
        Reused,
    ]);
}

#[test]
fn the_record_of_a_trace() {
    let class = TracedClass {
        name: "A".into(),
        id: class_id(),
        loaded: second(7),
        methods: list(&["m"]),
        blind: vec![5],
    };
    let owner = SegmentOwner::Tests { class: "T".into(), methods: ["t".into()].into(), has_failed: true };
    let trace = Trace {
        java_home: Some("j".into()),
        class_path: ["c".into()].into(),
        is_build_tool: true,
        is_tangled: false,
        classes: vec![class],
        touches: vec![RuntimeAccess::Context(6)],
        parts: vec![TraceSegment { owner: owner.clone(), methods: [1].into(), touches: [2].into() }],
    };
    let classes = [b"\x01\x01A", ID, b"\x07\x00\x01\x01m\x01\x05"].concat();
    let segments = [&b"\x01\x00\x01T\x01\x01t\x01"[..], &set_of(1), &set_of(2)].concat();
    check(Record::Trace(trace), &[b"\x12\x01\x01j\x01\x01c\x01\x00", &classes, &[1, 10, 6], &segments]);

    let between = SegmentOwner::Gap { previous: Some(7), next: None };
    check(between.clone(), &[&[1, 1, 7, 0]]);
    check_order([owner, between, SegmentOwner::Initialiser(0), SegmentOwner::Context]);

    use RuntimeAccess::*;
    let text = String::new;
    let path = std::path::PathBuf::new;
    check_order([
        Read(path()),
        Probed(path()),
        Listed(path()),
        Written(path()),
        Resource(text()),
        Bundle(text()),
        Named(text()),
        Loaded(text()),
        Process,
        Scanned(text()),
        Context(0),
    ]);
}
