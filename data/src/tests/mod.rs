//! Tests of what the crate promises as a whole, and the small values that they share.

mod layout;
mod merging;
mod queries;
mod scopes;

use crate::{ClassId, Depth, ExecutionData, Fact, MethodEvidence, Record, ScopeSet, StoredClass};

/// A build of a class. Its bytes are no class file, which nothing here would notice.
fn class(name: &str, build: u8) -> StoredClass {
    StoredClass {
        name: name.into(),
        origin: format!("target/classes/{name}.class"),
        mismatch: false,
        inlined_from: Vec::new(),
        bytes: format!("{name} {build}").into_bytes(),
    }
}

fn id(class: &StoredClass) -> ClassId {
    ClassId::of(&class.bytes)
}

fn ran(offset: u16) -> Fact {
    Fact::Ran { first: offset, last: offset }
}

/// A class was loaded, whose one method has probes at the offsets 0 to 2, and these of them were reached.
fn loaded(class: &StoredClass, reached: &[u16]) -> [Record; 2] {
    let facts = (0..3).map(|offset| (ran(offset), reached.contains(&offset))).collect();
    let methods = vec![MethodEvidence { method: 0, depth: Depth::Pairs, facts }];
    [Record::Class(class.clone()), Record::Evidence { class: id(class), methods }]
}

/// The offsets that were reached in a class, or `None` if the data has no evidence of it.
fn reached(data: &ExecutionData, class: &StoredClass) -> Option<Vec<u16>> {
    let evidence = &data.classes.get(&id(class))?.methods.as_ref()?[&0];
    Some((0..3).filter(|&offset| evidence.observed(ran(offset)) == Some(true)).collect())
}

fn run(scopes: impl Into<ScopeSet>, records: impl IntoIterator<Item = Record>) -> ExecutionData {
    ExecutionData::from_records(records.into_iter().chain([Record::RunScopes(scopes.into())]).collect())
}

fn merged(shards: &[&ExecutionData]) -> ExecutionData {
    let mut all = ExecutionData::default();
    for shard in shards {
        all.merge(shard);
    }
    all.drop_idle_builds();
    all
}
