//! The call graph and the points-to sets that the solver has found, for the analyses that build on them.

use super::Solver;
use super::elements::{AllocationSite, CallEdge, CsMethodId, Object};
use super::flow_graph::PointerId;
use super::points_to_set::PointsToSet;
use crate::points_to::ir::{Field, MethodId, TypeId, Var};

impl Solver<'_, '_> {
    pub fn is_reached(&self, method: MethodId) -> bool {
        self.contexts_of.contains_key(&method)
    }

    /// Each reachable method in each of its contexts.
    pub fn cs_methods(&self) -> impl Iterator<Item = CsMethodId> + use<> {
        (0..self.reached.len()).map(CsMethodId::new)
    }

    pub fn method_of(&self, method: CsMethodId) -> MethodId {
        self.selector.cs_methods[method].method
    }

    /// In no particular order.
    pub fn call_edges(&self) -> impl Iterator<Item = CallEdge> {
        self.call_edges.iter().copied()
    }

    /// The objects in a variable, in one context.
    pub fn points_to(&self, method: CsMethodId, variable: Var) -> impl Iterator<Item = Object> {
        self.graph.points_to(self.pointer(method, variable)).iter().map(|object| self.graph.heap[object])
    }

    /// The types of the objects in a variable, in any context.
    pub fn types_in(&self, method: MethodId, variable: Var) -> Vec<TypeId> {
        let mut objects = PointsToSet::default();
        for &method in self.contexts_of.get(&method).into_iter().flatten() {
            objects.add_all(self.graph.points_to(self.pointer(method, variable)));
        }
        self.types_of(&objects)
    }

    /// The types of the objects that unseen code holds.
    pub fn held_types(&mut self) -> Vec<TypeId> {
        let held = self.held_pointer();
        self.types_of(self.graph.points_to(held))
    }

    /// Where the objects that unseen code holds were created.
    pub fn held_allocation_sites(&mut self) -> Vec<AllocationSite> {
        let held = self.held_pointer();
        self.graph.points_to(held).iter().filter_map(|object| self.graph.heap[object].site).collect()
    }

    /// How many of the project's methods had more calls than they may have contexts.
    pub fn saturated_method_count(&self) -> usize {
        self.selector.saturated.iter().filter_map(|&method| self.program.project_method_name(method)).count()
    }

    fn held_pointer(&mut self) -> PointerId {
        let held = self.program.fields.intern(Field::Held);
        self.field_pointer(None, held)
    }

    fn types_of(&self, objects: &PointsToSet) -> Vec<TypeId> {
        let mut types: Vec<_> = objects.iter().map(|object| self.graph.heap[object].class).collect();
        types.sort_unstable();
        types.dedup();
        types
    }
}
