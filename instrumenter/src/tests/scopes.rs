//! What each deeper scope adds.

use std::cell::RefCell;

use ducat_classfile::opcode::IASTORE;
use ducat_classfile::{ClassFile, display};
use ducat_data::{Change, ClassChanges, Layer, MethodChanges, Scope, ScopeSet};
use ducat_method::members::FieldRef;

use super::{Probed, SAMPLES, code_of, options, position_of, probe};
use crate::{ContextNumbering, Options, Role, ShadowRef, Timing};

/// Numbers methods from 100, and keeps the names of the fields that it numbers.
#[derive(Default)]
struct Numbering(RefCell<Vec<String>>);

impl ContextNumbering for Numbering {
    fn number_methods(&self, _: usize) -> usize {
        100
    }

    fn number_field(&self, field: FieldRef) -> usize {
        self.0.borrow_mut().push(field.name);
        self.0.borrow().len()
    }
}

/// The store in `Samples.changes` changes the array in its first parameter.
fn changes() -> ClassChanges {
    let class = SAMPLES.class("Samples");
    let code = code_of(class, "changes");
    let first_load = code
        .instructions
        .iter()
        .find(|instruction| instruction.is_load() && instruction.slot() == Some(0))
        .unwrap();
    let store = code.instructions.iter().find(|instruction| instruction.opcode == IASTORE).unwrap();
    let changes = vec![Change { at: store.offset, load: first_load.offset }];
    [(position_of(class, "changes") as u16, MethodChanges { changes, blind_loads: Vec::new() })].into()
}

/// How often a method's table has these words.
fn count_proofs(probed: &Probed, method: &str, words: &str) -> usize {
    probed.proofs(method).join(", ").matches(words).count()
}

fn field_names(class: &[u8]) -> Vec<String> {
    ClassFile::parse(class).unwrap().fields.iter().map(|field| display(field.name).into()).collect()
}

#[test]
fn in_state_scope_a_change_is_a_definition() {
    let probed = probe("Samples", &Options { changes: Some(changes()), ..options(Scope::State) });
    assert_eq!(count_proofs(&probed, "changes", "state pair entry>3"), 1);
    assert_eq!(count_proofs(&probed, "changes", "state pair 2>3"), 1);
    assert!(matches!(probed.markers("changes")[..], [Layer::State(_)]));
    assert_eq!(probed.markers("joins"), []);
}

#[test]
fn path_scope_tells_apart_the_ways_from_a_definition_to_a_use() {
    let probed = probe("Samples", &options(Scope::Path));
    assert_eq!(count_proofs(&probed, "twoPaths", "path to 3"), 2);
    assert_eq!(probed.markers("twoPaths"), [Layer::Paths]);
    assert_eq!(probed.markers("straight"), []);
}

#[test]
fn class_scope_gives_a_field_a_shadow_that_its_reads_report() {
    let probed = probe("Counter", &options(Scope::Class));
    assert_eq!(field_names(&probed.result.bytes), ["count", "count$ducat"]);
    let fields = &probed.result.fields;
    // The default value, and `count++`.
    assert_eq!(fields.shadows[0].writers.len(), usize::from(crate::FieldShadow::UNMEASURED_WRITE) + 1);
    let readers: Vec<_> = fields.reads.iter().map(|read| usize::from(read.method)).collect();
    assert_eq!(readers, ["add", "afterAdding"].map(|method| position_of(probed.original, method)));
    assert!(fields.reads.iter().all(|read| matches!(read.shadow, ShadowRef::Own(0))));
    assert_eq!(probed.result.complete_masks()[usize::from(fields.reads[0].first_site)], u32::MAX);
}

#[test]
fn an_unmeasured_class_only_erases_the_shadows_of_what_it_writes() {
    let probed = probe("CounterTest", &Options { role: Role::Unmeasured, ..options(ScopeSet::all()) });
    assert_eq!(probed.calls("resets"), ["setShadow"]);
    let [link] = &probed.result.fields.links[..] else { panic!("expected one link") };
    assert_eq!((link.field.name.as_str(), link.writer), ("count", None));
    assert_eq!(probed.result.table.methods, []);
}

#[test]
fn relation_scope_passes_on_the_receivers_that_may_be_the_projects() {
    let probed = probe("Samples", &options(Scope::Relation));
    assert_eq!(probed.calls("receivers"), ["hit", "hitReceiver", "add", "hit", "length"]);
    assert_eq!(count_proofs(&probed, "receivers", "receiver at 1"), 1);
}

#[test]
fn context_scope_has_a_point_for_each_line_of_calls_or_accesses() {
    let numbering = Numbering::default();
    let options = Options { context_numbering: Some(&numbering), ..options(Scope::Class | Scope::Context) };
    let probed = probe("Counter", &options);
    assert_eq!(field_names(&probed.result.bytes), ["count", "count$ducat", "count$at$ducat", "$new$ducat"]);
    assert_eq!(*numbering.0.borrow(), ["count"]);

    let points = probed.result.contexts.as_ref().unwrap();
    let line_of_call = code_of(probed.original, "afterAdding").lines()[0];
    assert_eq!(points.first_method, 100);
    assert_eq!(points.lines[position_of(probed.original, "afterAdding")], [line_of_call + 1, line_of_call]);
    // The read and the write of `count++` share a point.
    assert_eq!(points.lines[position_of(probed.original, "add")].len(), 1);
}

#[test]
fn the_role_and_the_timing_limit_the_scopes() {
    let markers = |options: Options| probe("Samples", &options).markers("twoPaths");
    assert_eq!(markers(options(ScopeSet::all())), [Layer::Paths, Layer::Class, Layer::Relations]);
    assert_eq!(markers(Options { timing: Timing::AheadOfTime, ..options(ScopeSet::all()) }), [Layer::Paths]);
    assert_eq!(markers(Options { role: Role::HoldsInlinedCode, ..options(ScopeSet::all()) }), []);
}
