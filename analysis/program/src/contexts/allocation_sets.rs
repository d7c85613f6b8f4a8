//! The allocation sites that the object of a creation, a store or a load can come from.
//!
//! An escape graph merges many objects into its shared node. So each chain ends in the points-to set of its
//! statement, and a store or a load only forms a tuple with a creation whose allocation site is in that set.

use std::rc::Rc;

use index_vec::define_index_type;
use rustc_hash::FxHashSet;

use super::call_graph::Procedure;
use super::inputs::Inputs;
use crate::interner::Interner;
use crate::points_to::{AllocationSite, MethodId, Shape, Solver, StatementId, Var};

define_index_type! {
    /// An interned set of allocation sites. A creation's has just one.
    pub struct AllocationSet = u32;
}

#[derive(PartialEq, Eq, Hash)]
struct Contents {
    /// In order.
    sites: Rc<[AllocationSite]>,
    /// Whether the set also has all that the callers of a library hold.
    has_held: bool,
}

pub(super) struct AllocationSets {
    sets: Interner<AllocationSet, Contents>,
    /// What the callers of a library hold.
    held: FxHashSet<AllocationSite>,
}

impl AllocationSets {
    pub fn new(inputs: &Inputs) -> Self {
        Self { sets: Interner::default(), held: inputs.held.iter().copied().collect() }
    }

    pub fn of_creation(&mut self, method: MethodId, statement: StatementId) -> AllocationSet {
        self.sets.intern(Contents { sites: [AllocationSite { method, statement }].into(), has_held: false })
    }

    pub fn of_variable(&mut self, solver: &Solver, procedure: &Procedure, variable: Var) -> AllocationSet {
        let mut sites = Vec::new();
        let mut has_held = false;
        for object in procedure.points_to(solver, variable) {
            sites.extend(object.site);
            has_held |= matches!(solver.program.types[object.class].shape, Shape::Held(_));
        }
        sites.sort_unstable();
        sites.dedup();
        self.sets.intern(Contents { sites: sites.into(), has_held })
    }

    /// Whether a store or a load can be on an object that a creation makes.
    pub fn may_alias(&self, access: AllocationSet, creation: AllocationSet) -> bool {
        let access = &self.sets[access];
        let site = &self.sets[creation].sites[0];
        access.sites.binary_search(site).is_ok() || access.has_held && self.held.contains(site)
    }
}
