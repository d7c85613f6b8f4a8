//! What the class analysis knows of each access. It tells apart the objects that have joined the shared node.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::calls::Procedure;
use super::trails::Leaf;
use crate::points_to::{MethodId, Place, Shape, Solver, Table, Var};

type Origin = (MethodId, u32);

pub(super) struct Aliases {
    /// Each with whether it also has whatever the callers hold.
    sets: Table<Leaf, (Rc<[Origin]>, bool)>,
    held: FxHashSet<Origin>,
}

fn origin(place: Place) -> Origin {
    (place.method, place.statement)
}

impl Aliases {
    pub fn new(solver: &mut Solver) -> Self {
        Self { sets: Table::default(), held: solver.held_places().into_iter().map(origin).collect() }
    }

    pub fn of_creation(&mut self, method: MethodId, statement: u32) -> Leaf {
        self.sets.id(([(method, statement)].into(), false))
    }

    pub fn of_variable(&mut self, solver: &Solver, procedure: &Procedure, variable: Var) -> Leaf {
        let mut origins = Vec::new();
        let mut has_held = false;
        for (class, place) in procedure.instances.iter().flat_map(|&it| solver.objects_in(it, variable)) {
            origins.extend(place.map(origin));
            has_held |= matches!(solver.program.types[class].shape, Shape::Held(_));
        }
        origins.sort_unstable();
        origins.dedup();
        self.sets.id((origins.into(), has_held))
    }

    /// Whether an access can be to an object of a creation.
    pub fn meets(&self, access: Leaf, creation: Leaf) -> bool {
        let (origins, has_held) = &self.sets[access];
        let origin = &self.sets[creation].0[0];
        origins.binary_search(origin).is_ok() || *has_held && self.held.contains(origin)
    }
}
