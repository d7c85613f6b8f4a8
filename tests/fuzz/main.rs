//! Feeds damaged classes and data files to everything that reads them, in every scope and through every renderer. Nothing may panic, hang, or allocate
//! more than the input's size justifies.
//!
//! The cases are seeded. `DUCAT_FUZZ_CASES=1000000` runs more, and `DUCAT_FIRST_SEED` others.

mod mutate;
mod results;
#[allow(dead_code, unused_imports, reason = "the end-to-end tests use the rest")]
#[path = "../e2e/support/mod.rs"]
mod support;

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use ducat_classfile::ClassFile;
use ducat_collector::Store;
use ducat_data::Project;
use ducat_data::{ClassId, ExecutionData, Record, Scope, ScopeSet, StoredClass};
use ducat_instrumenter::{
    ContextNumbering, Options, ProjectClasses, RecordedCalls, Role, Stage, Timing, instrument_class,
    read_ahead_of_time, record_calls, relocate,
};
use ducat_method::members::FieldRef;
use ducat_method::values::ClassOutline;
use ducat_program::flows::Program;
use ducat_program::{ClassPath, find_changes};
use ducat_project::read_classes;
use fastrand::Rng;
use peak_alloc::PeakAlloc;

use support::{Sandbox, files_under, maven, number_from_environment, repository};

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

/// The inputs have a few kilobytes. serde reserves up to 1 MiB for each list whose length it is told.
const MAX_ALLOCATION: usize = 8 << 20;

/// Each compiler has its own recognisers.
const OTHER_COMPILERS: [&str; 4] = [
    "org.jetbrains.kotlinx:kotlinx-coroutines-core-jvm:1.10.2",
    "org.scala-lang:scala-library:2.13.16",
    "org.spockframework:spock-core:2.3-groovy-4.0",
    "org.eclipse.jdt:ecj:3.33.0",
];

fn seed_classes() -> Vec<Vec<u8>> {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/fixtures/java8", "src").copy("tests/fixtures/java17", "src").compile(&[]);
    let read = |path: &PathBuf| {
        read_classes(&Project::default(), path).unwrap().into_iter().map(|class| class.bytes)
    };
    let mut classes: Vec<_> = read(&sandbox.path("classes")).collect();
    for jar in maven::jars(&OTHER_COMPILERS) {
        let small: Vec<_> = read(&jar).filter(|bytes| (2000..6000).contains(&bytes.len())).collect();
        classes.extend(small.iter().step_by(small.len() / 30).cloned());
    }
    classes.extend(
        classes
            .clone()
            .iter()
            .step_by(8)
            .map(|class| instrument_class(class, &ahead_of_time()).unwrap().bytes),
    );
    classes
}

/// `case` tells whether its input was accepted. Enough must be, or the deeper code was not tried.
fn fuzz(name: &str, count: usize, mut case: impl FnMut(&mut Rng) -> bool) {
    let first = number_from_environment("DUCAT_FIRST_SEED", 0);
    let mut accepted = 0;
    for seed in first..first + count {
        ALLOCATOR.reset_peak_usage();
        let before = ALLOCATOR.current_usage();
        let outcome = catch_unwind(AssertUnwindSafe(|| case(&mut Rng::with_seed(seed as u64))));
        accepted += usize::from(outcome.unwrap_or_else(|_| panic!("{name}: seed {seed} panicked")));
        let allocated = ALLOCATOR.peak_usage().saturating_sub(before);
        assert!(allocated < MAX_ALLOCATION, "{name}: seed {seed} allocated {allocated} bytes");
    }
    println!("{name}: {accepted} of {count} cases were accepted");
    assert!(accepted > count / 10);
}

fn read_class(bytes: &[u8], rng: &mut Rng) -> bool {
    let own = [bytes];
    let changes = find_changes(&ClassPath::new(&own, &[], &Default::default()), &[]).classes.remove(0);
    let mut data = ExecutionData::default();
    let name = ClassFile::parse(bytes).map_or("C".into(), |class| class.name.dotted());
    let file = StoredClass {
        name,
        origin: "C.class".into(),
        mismatch: false,
        inlined_from: vec![],
        bytes: bytes.into(),
    };
    data.add(Record::Class(file));
    data.add(Record::RunScopes(ScopeSet::all()));
    data.add(Record::Changes { class: ClassId::of(bytes), changes: changes.clone() });
    results::write_some(&data, rng);
    let project = ProjectClasses::new(|_| Some(bytes.to_vec()));
    let outlines = Vec::from_iter(ClassOutline::of(bytes));
    let flow_plan = Program::link(&outlines, &[""], true).plan_of_probes().pop();
    for role in [Role::Measured, Role::HoldsInlinedCode, Role::Unmeasured] {
        let options = |scopes| Options {
            scopes,
            role,
            changes: Some(changes.clone()),
            flow_plan: flow_plan.clone(),
            project: Some(&project),
            context_numbering: Some(&AnyNumbers),
            ..Options::default()
        };
        // With a damaged count of locals, the first probes make a class of another order of size.
        let probed = instrument_class(bytes, &options(ScopeSet::all() - Scope::Context));
        if probed.is_ok_and(|probed| probed.bytes.len() < 8 * bytes.len()) {
            let _ = instrument_class(bytes, &options(ScopeSet::all()));
        }
    }
    let _ = record_calls(bytes, RecordedCalls::All, 0);
    let options = Options { scopes: ScopeSet::all(), changes: Some(changes), ..ahead_of_time() };
    let rewritten = instrument_class(bytes, &options).map(|probed| probed.bytes);
    let placeable = rewritten.as_deref().unwrap_or(bytes);
    let is_placed = Stage::of(placeable) == Stage::Unplaced && relocate(placeable, 1, 7).is_ok();
    let table = read_ahead_of_time(placeable).map(|read| read.instrumented.table);
    is_placed && table.is_ok_and(|table| table.complete_masks().len() == usize::from(table.sites))
}

fn ahead_of_time<'o>() -> Options<'o> {
    Options { timing: Timing::AheadOfTime, ..Options::default() }
}

struct AnyNumbers;

impl ContextNumbering for AnyNumbers {
    fn number_methods(&self, _: usize) -> usize {
        1
    }

    fn number_field(&self, _: FieldRef) -> usize {
        1
    }
}

fn read_data(folder: &Path, rng: &mut Rng) -> bool {
    let Ok(Some(latest)) = Store::at(folder.into()).latest() else { return false };
    results::write_some(&latest.data, rng);
    latest.data.has_measurements()
}

/// One test, since the allocator counts for the whole process.
#[test]
fn damaged_input_is_harmless() {
    let cases = number_from_environment("DUCAT_FUZZ_CASES", 1_500);
    let classes = seed_classes();
    fuzz("classes", cases, |rng| read_class(&mutate::class(rng.choice(&classes).unwrap(), rng), rng));
    for sample in ["data", "deep", "class", "relation", "context"] {
        fuzz_data(sample, cases / 20);
    }
    results::assert_all_were_reached();
}

fn fuzz_data(name: &str, cases: usize) {
    let sample = repository(&format!("tests/formats/1/{name}"));
    let scratch = tempfile::tempdir().unwrap();
    let stored = ["bin", "journal", "ring"].map(|extension| files_under(&sample, extension)).concat();
    let copy_of = |file: &PathBuf| scratch.path().join(file.strip_prefix(&sample).unwrap());
    fs::create_dir(scratch.path().join("agent")).unwrap();
    for file in &stored {
        fs::copy(file, copy_of(file)).unwrap();
    }
    fuzz(name, cases, |rng| {
        let file = rng.choice(&stored).unwrap();
        fs::write(copy_of(file), mutate::data(&fs::read(file).unwrap(), rng)).unwrap();
        let accepted = read_data(scratch.path(), rng);
        fs::copy(file, copy_of(file)).unwrap();
        accepted
    });
}
