//! An inline function that calls its lambda in several places has a copy of the lambda in each.

use std::ops::Range;

use ducat_classfile::{Label, LocalVariable};
use rustc_hash::FxHashMap;

use crate::Method;
use crate::idioms::Idioms;

/// Bounds the work on a damaged debug table.
const MAX_COPIES: usize = 1024;

/// How many stores of the operand stack may lie between a parameter's store and the start of its range.
const MAX_SPILLS: usize = 16;

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    let mut firsts = FxHashMap::default();
    for marker in method.names.iter().filter(|variable| variable.name.starts_with(b"$i$a$")).take(MAX_COPIES)
    {
        let first = *firsts.entry(marker.name).or_insert(marker);
        let shape =
            |range: Range<Label>| range.map(|at| (method.instructions()[at].opcode, method.lines[at]));
        if first.range == marker.range || !shape(first.range.clone()).eq(shape(marker.range.clone())) {
            continue;
        }
        idioms.merge(first.range.start, marker.range.start, marker.range.len());
        // The parameters are stored ahead of the marker, and end with it.
        let stores = |lambda: &Range<Label>| {
            let parameters = method
                .names
                .iter()
                .filter(|variable| variable.range.end == lambda.end && variable.range.start < lambda.start);
            let store = |parameter: &LocalVariable| {
                let stores_it = |&at: &Label| {
                    method.instructions()[at].is_store()
                        && method.instructions()[at].slot() == Some(parameter.slot)
                };
                (0..parameter.range.start).rev().take(MAX_SPILLS).find(stores_it)
            };
            parameters
                .filter_map(|parameter| Some((parameter.name, store(parameter)?)))
                .collect::<FxHashMap<_, _>>()
        };
        let originals = stores(&first.range);
        for (name, store) in stores(&marker.range) {
            if let Some(&original) = originals.get(name) {
                idioms.merge(original, store, 1);
            }
        }
    }
}
