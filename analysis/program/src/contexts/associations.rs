//! Collects the creations, stores and loads that have met on a node of some escape graph.
//!
//! A field can be used in too many ways for that. It then *falls back* on the points-to analysis alone, which gives
//! it tuples of level 0: see [`fallback`](super::tuples::fallback).

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::chain_sets::{ChainPairSet, ChainSet};
use super::component::FieldIndex;
use super::inputs::Inputs;

/// A field with more associations falls back.
const MAX_ASSOCIATIONS: usize = 1200;

/// Stands for many tuples of one field: any chain of `single` makes a tuple with any pair of chains of `pairs`.
///
/// The three chains of a tuple meet in two steps. Two of them meet in some method, and from there on they pass the
/// same calls, so they are kept as a pair. The third meets that pair in the same method or in a caller.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Association {
    pub field: FieldIndex,
    pub grouping: Grouping,
    pub single: ChainSet,
    pub pairs: ChainPairSet,
}

/// Which of a tuple's three chains is the single one of an [`Association`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Grouping {
    /// The creation. Each pair is a store and a load that it reaches. This is the usual case.
    SingleCreation,
    /// The load. Each pair is a creation and a store to that object, which a callee has left in the shared node.
    SingleLoad,
}

pub(super) struct Associations {
    by_field: Vec<OfField>,
}

#[derive(Clone)]
struct OfField {
    /// `None` once the field has too many.
    associations: Option<FxHashSet<Association>>,
    /// Whether an oversized recursion can access the field. No graph shows what that does to the shared node, so
    /// the field falls back. It keeps the associations of the objects that stay apart from the shared node.
    is_in_oversized_recursion: bool,
}

impl Associations {
    pub fn new(inputs: &Inputs) -> Self {
        let empty = OfField { associations: Some(FxHashSet::default()), is_in_oversized_recursion: false };
        let mut all = Self { by_field: vec![empty; inputs.component.fields.len()] };
        for field in fields_of_oversized_recursions(inputs) {
            all.of_field_mut(field).is_in_oversized_recursion = true;
        }
        all
    }

    fn of_field(&self, field: FieldIndex) -> &OfField {
        &self.by_field[field as usize]
    }

    fn of_field_mut(&mut self, field: FieldIndex) -> &mut OfField {
        &mut self.by_field[field as usize]
    }

    /// Whether a field gets tuples of level 0 from the points-to analysis.
    pub fn falls_back(&self, field: FieldIndex) -> bool {
        self.of_field(field).is_in_oversized_recursion || self.has_too_many(field)
    }

    /// Whether a field has passed a limit, so that its associations are dropped and no more are taken.
    pub fn has_too_many(&self, field: FieldIndex) -> bool {
        self.of_field(field).associations.is_none()
    }

    pub fn add(&mut self, association: Association) {
        let Some(associations) = &mut self.of_field_mut(association.field).associations else { return };
        associations.insert(association);
        if associations.len() > MAX_ASSOCIATIONS {
            self.give_up(association.field);
        }
    }

    /// Drops a field's associations, and makes it fall back.
    pub fn give_up(&mut self, field: FieldIndex) {
        self.of_field_mut(field).associations = None;
    }

    /// Moves a field's associations out.
    pub fn take(&mut self, field: FieldIndex) -> FxHashSet<Association> {
        self.of_field_mut(field).associations.as_mut().map(std::mem::take).unwrap_or_default()
    }
}

/// The fields that an oversized recursion or its callees access. One may come more than once.
fn fields_of_oversized_recursions(Inputs { calls, component, .. }: &Inputs) -> Vec<FieldIndex> {
    let oversized = calls.sccs.indices().filter(|&scc| calls.is_oversized(scc));
    let mut work_list: Vec<_> = oversized.flat_map(|scc| &calls.sccs[scc]).copied().collect();
    let mut seen = FixedBitSet::with_capacity(calls.procedures.len());
    let mut fields = Vec::new();
    while let Some(procedure) = work_list.pop() {
        if !seen.put(procedure.index()) {
            let accesses = &calls[procedure].body.accesses;
            fields.extend(accesses.iter().filter_map(|access| component.index_of_field(access.field)));
            work_list.extend(calls.chain_callees(procedure));
        }
    }
    fields
}
