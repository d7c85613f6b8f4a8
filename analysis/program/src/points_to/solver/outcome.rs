//! The call graph and the objects that the solver has found, for analyses that build on them.

use super::Solver;
use crate::points_to::{InstanceId, MethodId, Place, TypeId, Var};

impl Solver<'_, '_> {
    /// Otherwise each `append(Object)` seems to call every `toString` that any does.
    pub fn with_callbacks_apart(mut self) -> Self {
        self.contexts.parts_callbacks = true;
        self
    }

    pub fn method_of(&self, instance: InstanceId) -> MethodId {
        self.contexts.instances[instance].method
    }

    pub fn instance_count(&self) -> usize {
        self.frames.len()
    }

    /// Each caller, the number of its statement, and the callee.
    pub fn calls(&self) -> impl Iterator<Item = (InstanceId, u32, InstanceId)> {
        self.calls.iter().copied()
    }

    /// The class of each object in a variable, and where it was created unless it stands for all of that class.
    pub fn objects_in(
        &self,
        instance: InstanceId,
        variable: Var,
    ) -> impl Iterator<Item = (TypeId, Option<Place>)> {
        let objects = self.graph.objects(self.node(instance, variable)).iter();
        objects.map(|id| self.graph.heap.objects[id]).map(|object| (object.class, object.place))
    }

    /// Where the objects were created that the code's callers hold.
    pub fn held_places(&mut self) -> Vec<Place> {
        let held = self.held();
        self.graph.objects(held).iter().filter_map(|id| self.graph.heap.objects[id].place).collect()
    }
}
