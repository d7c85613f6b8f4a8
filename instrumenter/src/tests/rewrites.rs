//! Relocation, classes that carry their tables, and the rewrites that are not scopes.

use ducat_classfile::ClassFile;
use ducat_classfile::opcode::SIPUSH;
use ducat_data::ClassId;

use super::{SAMPLES, calls_in, code_of, probe};
use crate::{
    Error, Options, RecordedCalls, Stage, Timing, erase_clones, instrument_class, read_ahead_of_time,
    record_calls, relocate,
};

fn pushed_sites(class: &[u8], method: &str) -> Vec<u16> {
    let code = code_of(class, method);
    let pushes = code.instructions.iter().filter(|instruction| instruction.opcode == SIPUSH);
    pushes.map(|push| push.small_int().unwrap() as u16).collect()
}

#[test]
fn relocation_moves_each_probe_to_the_page_and_changes_no_offset() {
    let unplaced = probe("Samples", &Options::default()).result.bytes;
    // Past the numbers that are positive in a `sipush`.
    let moved = relocate(&unplaced, 7, 40_000).unwrap();
    let sites = pushed_sites(&unplaced, "calls");
    assert_eq!(sites.len(), 3);
    assert_eq!(pushed_sites(&moved, "calls"), sites.iter().map(|site| site + 40_000).collect::<Vec<_>>());
    assert!(memchr::memmem::find(&moved, b"java/lang/DucatProbes007").is_some());
    assert_eq!(moved.len(), unplaced.len());
}

#[test]
fn a_class_goes_through_each_stage_once() {
    let original = SAMPLES.class("Samples");
    let unplaced = probe("Samples", &Options::default()).result.bytes;
    let moved = relocate(&unplaced, 0, 0).unwrap();
    assert_eq!(
        [original, &unplaced, &moved].map(Stage::of),
        [Stage::Original, Stage::Unplaced, Stage::Placed]
    );
    assert_eq!(instrument_class(&unplaced, &Options::default()).err(), Some(Error::AlreadyInstrumented));
    assert_eq!(relocate(&moved, 1, 0), Err(Error::AlreadyInstrumented));
}

#[test]
fn ahead_of_time_a_class_carries_its_table_unless_it_has_nothing_to_probe() {
    let ahead = Options { timing: Timing::AheadOfTime, ..Options::default() };
    let on_load = probe("Samples", &Options::default());
    let read = read_ahead_of_time(&probe("Samples", &ahead).result.bytes).unwrap();
    assert_eq!(read.original_id, ClassId::of(on_load.original));
    assert_eq!(read.instrumented.table, on_load.result.table);
    assert_eq!(read_ahead_of_time(&on_load.result.bytes).err(), Some(Error::BadTable));
    assert_eq!(probe("Empty", &ahead).result.bytes, SAMPLES.class("Empty"));
}

#[test]
fn only_a_class_that_clones_gets_code_to_erase_the_copy() {
    let erased = |class| erase_clones(&ClassFile::parse(SAMPLES.class(class)).unwrap());
    assert_eq!(calls_in(&erased("Counter").unwrap(), "copy"), ["clone", "cloned"]);
    assert_eq!(erased("Samples"), None);
}

#[test]
fn a_watched_class_reports_how_each_call_starts_and_ends() {
    let calls = |recorded, method| {
        calls_in(&record_calls(SAMPLES.class("Counter"), recorded, 0).unwrap().bytes, method)
    };
    assert_eq!(calls(RecordedCalls::All, "add"), ["enter", "leave", "threw"]);
    assert_eq!(calls(RecordedCalls::All, "create"), ["produce", "<init>", "made", "threw"]);
    // No handler may cover the call of `super()`, so the code before it and after it each have one.
    assert_eq!(calls(RecordedCalls::All, "<init>"), ["construct", "<init>", "made", "threw", "threw"]);
    assert_eq!(calls(RecordedCalls::InstanceMethods, "create"), ["<init>"]);
}
