//! The pointer flow graph: pointers with their points-to sets, and the edges along which objects flow.
//!
//! It uses difference propagation: a pointer passes on only the objects that it has gained since it last did.

use std::collections::VecDeque;
use std::mem;

use index_vec::{IndexVec, define_index_type};
use smallvec::SmallVec;

use super::elements::CsMethodId;
use super::heap_model::HeapModel;
use super::points_to_set::{PointsToSet, Word};
use crate::interner::Interner;
use crate::points_to::ir::{Filter, Shape, TypeId, Types, Var};

define_index_type! {
    /// A variable in one context, a field of one object, or a global.
    pub(super) struct PointerId = u32;
}

define_index_type! { struct FilterId = u32; }

/// A variable in one context of its method.
#[derive(Clone, Copy)]
pub(super) struct CsVar {
    pub method: CsMethodId,
    pub variable: Var,
}

struct Pointer {
    points_to: PointsToSet,
    /// The objects that have not been passed on yet. The pointer is on the work list while there are any.
    delta: PointsToSet,
    successors: SmallVec<[PointerId; 4]>,
    filter: Option<FilterId>,
    /// The variable that the pointer stands for, if statements dereference that.
    base: Option<CsVar>,
}

/// The objects that a pointer has just passed on.
pub(super) struct Propagated {
    pub objects: PointsToSet,
    /// The pointer's variable, if statements dereference that.
    pub base: Option<CsVar>,
}

/// What one filter does with the objects of one word. With these, a filter costs one `&` for 64 objects.
#[derive(Clone, Copy, Default)]
struct FilterMasks {
    /// The objects that have been tested.
    known: u64,
    passing: u64,
    /// The stand-ins for held objects of which only a part passes. A narrower stand-in takes their place.
    narrowed: u64,
}

#[derive(Default)]
pub(super) struct FlowGraph {
    pub heap: HeapModel,
    pointers: IndexVec<PointerId, Pointer>,
    work_list: VecDeque<PointerId>,
    filters: Interner<FilterId, Filter>,
    /// For each filter, by the index of the word.
    masks: IndexVec<FilterId, Vec<FilterMasks>>,
}

impl FlowGraph {
    pub fn next_pointer(&self) -> PointerId {
        self.pointers.next_idx()
    }

    pub fn add_pointer(&mut self, filter: Filter, base: Option<CsVar>) -> PointerId {
        let filter = match filter {
            Filter::Any | Filter::Is(TypeId::OBJECT) => None,
            _ => Some(self.filters.intern(filter)),
        };
        self.masks.raw.resize_with(self.filters.len(), Vec::new);
        self.pointers.push(Pointer {
            points_to: PointsToSet::default(),
            delta: PointsToSet::default(),
            successors: SmallVec::new(),
            filter,
            base,
        })
    }

    pub fn points_to(&self, pointer: PointerId) -> &PointsToSet {
        &self.pointers[pointer].points_to
    }

    pub fn add_edge(&mut self, from: PointerId, to: PointerId, types: &mut Types) {
        if from == to {
            return;
        }
        self.pointers[from].successors.push(to);
        let objects = mem::take(&mut self.pointers[from].points_to);
        self.add_objects(to, &objects, types);
        self.pointers[from].points_to = objects;
    }

    /// Adds to a pointer those of some objects that pass its filter.
    pub fn add_objects(&mut self, id: PointerId, objects: &PointsToSet, types: &mut Types) {
        let pointer = &mut self.pointers[id];
        let mut has_narrowed = false;
        let new = objects.filtered_difference(&pointer.points_to, |word| {
            let Some(filter) = pointer.filter else { return word.bits };
            let masks = &mut self.masks[filter];
            let index = word.index as usize;
            if masks.len() <= index {
                masks.resize(index + 1, FilterMasks::default());
            }
            let masks = &mut masks[index];
            masks.test_unknown(word, self.filters[filter], &self.heap, types);
            has_narrowed |= word.bits & masks.narrowed != 0;
            word.bits & masks.passing
        });
        if !new.is_empty() {
            if pointer.delta.is_empty() {
                self.work_list.push_back(id);
            }
            pointer.points_to.add_all(&new);
            pointer.delta.add_all(&new);
        }
        if has_narrowed
            && let Some(filter) = pointer.filter
            && let Filter::Is(wanted) = self.filters[filter]
        {
            let stand_in = self.heap.merged_object(types.held(wanted));
            self.add_objects(id, &PointsToSet::of(stand_in), types);
        }
    }

    /// Passes the new objects of the next pointer on the work list to its successors. `None` if the list is empty.
    pub fn propagate(&mut self, types: &mut Types) -> Option<Propagated> {
        let pointer = self.work_list.pop_front()?;
        let objects = mem::take(&mut self.pointers[pointer].delta);
        let successors = mem::take(&mut self.pointers[pointer].successors);
        for &successor in &successors {
            self.add_objects(successor, &objects, types);
        }
        self.pointers[pointer].successors = successors;
        Some(Propagated { objects, base: self.pointers[pointer].base })
    }
}

impl FilterMasks {
    /// Tests those objects of a word that the filter has not met yet.
    fn test_unknown(&mut self, word: Word, filter: Filter, heap: &HeapModel, types: &mut Types) {
        let unknown = Word { index: word.index, bits: word.bits & !self.known };
        for object in unknown.objects() {
            let class = heap[object].class;
            let bit = Word::of(object).bits;
            match type_after(filter, class, types) {
                Some(after) if after == class => self.passing |= bit,
                Some(_) => self.narrowed |= bit,
                None => {}
            }
        }
        self.known |= word.bits;
    }
}

/// The type that an object has after a filter, if it passes.
fn type_after(filter: Filter, class: TypeId, types: &mut Types) -> Option<TypeId> {
    let passes = match filter {
        Filter::Is(wanted) => return types.narrow(class, wanted),
        Filter::Any => true,
        Filter::IsNot(unwanted) => !types.is_subtype(class, unwanted),
        Filter::Unmodelled => !types[class].is_modelled(),
        Filter::NoStandIn => !matches!(types[class].shape, Shape::Held(_)),
    };
    passes.then_some(class)
}
