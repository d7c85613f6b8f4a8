//! Finds the targets of each call statement, and for a virtual call the classes of receiver that lead to each.

use std::rc::Rc;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::procedure::{Procedure, ProcedureId, Target};
use crate::points_to::{
    Call, Callee, MessageId, MethodId, MethodKind, Solver, Statement, StatementId, TypeId, Var,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ProcedureEdge {
    pub caller: ProcedureId,
    pub statement: StatementId,
    pub callee: ProcedureId,
}

/// Fills in [`Procedure::targets`] from the edges of the points-to analysis.
pub(super) fn resolve<'a>(
    solver: &mut Solver<'_, 'a>,
    procedures: &mut IndexVec<ProcedureId, Procedure<'a>>,
    by_method: &FxHashMap<MethodId, ProcedureId>,
    mut edges: Vec<ProcedureEdge>,
) {
    edges.sort_unstable();
    edges.dedup();
    let mut resolver = Resolver {
        held_classes: solver.held_types(),
        solver,
        procedures,
        by_method,
        edges: &edges,
        held_callees: FxHashMap::default(),
    };
    let by_statement =
        edges.chunk_by(|one, other| one.caller == other.caller && one.statement == other.statement);
    let resolved: Vec<_> = by_statement.map(|edges| (edges[0], resolver.targets(edges))).collect();
    for (edge, targets) in resolved {
        procedures[edge.caller].targets.insert(edge.statement, targets);
    }
}

struct Resolver<'r, 'p, 'a> {
    solver: &'r mut Solver<'p, 'a>,
    procedures: &'r IndexVec<ProcedureId, Procedure<'a>>,
    by_method: &'r FxHashMap<MethodId, ProcedureId>,
    /// In order.
    edges: &'r [ProcedureEdge],
    /// The classes of the objects that the callers of a library hold.
    held_classes: Vec<TypeId>,
    /// The results of [`Self::callees_of_held_call`].
    held_callees: FxHashMap<ProcedureId, Rc<[ProcedureId]>>,
}

impl Resolver<'_, '_, '_> {
    /// `edges` are all those of one statement.
    fn targets(&mut self, edges: &[ProcedureEdge]) -> Vec<Target> {
        let caller = &self.procedures[edges[0].caller];
        let Statement::Call(Call { callee: Callee::Virtual(message), arguments, .. }) =
            &caller.body.statements[edges[0].statement]
        else {
            return edges.iter().map(|edge| Target { callee: edge.callee, receivers: None }).collect();
        };
        let callees = self.virtual_callees(edges);
        let receiver = arguments[0].expect("a virtual call has a receiver");
        let receivers = self.receivers_by_method(caller, receiver, *message);
        let target = |callee: ProcedureId| {
            let Procedure { kind, method, .. } = self.procedures[callee];
            let receivers = match kind {
                MethodKind::Code(_)
                | MethodKind::Lambda(_)
                | MethodKind::Callbacks { .. }
                | MethodKind::HeldCall(..) => Some(receivers.get(&method).cloned().unwrap_or_default()),
                _ => None,
            };
            Target { callee, receivers }
        };
        callees.into_iter().map(target).collect()
    }

    /// The classes that `receiver` can hold, by the method that each dispatches to.
    fn receivers_by_method(
        &mut self,
        caller: &Procedure,
        receiver: Var,
        message: MessageId,
    ) -> FxHashMap<MethodId, Vec<TypeId>> {
        let mut classes: Vec<_> =
            caller.points_to(self.solver, receiver).map(|object| object.class).collect();
        classes.sort_unstable();
        classes.dedup();
        let mut by_method = FxHashMap::<_, Vec<_>>::default();
        for class in classes {
            if let Some(method) = self.solver.program.dispatch(class, message) {
                by_method.entry(method).or_default().push(class);
            }
        }
        by_method
    }

    fn virtual_callees(&mut self, edges: &[ProcedureEdge]) -> Vec<ProcedureId> {
        let mut callees = Vec::new();
        for &ProcedureEdge { callee, .. } in edges {
            let MethodKind::HeldCall(bound, message) = self.procedures[callee].kind else {
                callees.push(callee);
                continue;
            };
            if !self.held_callees.contains_key(&callee) {
                let found = self.callees_of_held_call(callee, bound, message);
                self.held_callees.insert(callee, found);
            }
            callees.extend_from_slice(&self.held_callees[&callee]);
        }
        callees.sort_unstable();
        callees.dedup();
        callees
    }

    /// The procedures that take the place of `model`, which stands for a call on an object that a library's callers
    /// hold. The points-to analysis needs no edge from there to the project's methods, since the callers call those
    /// anyway. But a chain does run through such a call.
    fn callees_of_held_call(
        &mut self,
        model: ProcedureId,
        bound: TypeId,
        message: MessageId,
    ) -> Rc<[ProcedureId]> {
        if self.procedures[model]
            .calls()
            .any(|(_, call)| matches!(call.callee, Callee::Virtual(sent) if sent == message))
        {
            let onward = &self.edges[self.edges.partition_point(|edge| edge.caller < model)..];
            return onward.iter().take_while(|edge| edge.caller == model).map(|edge| edge.callee).collect();
        }
        let program = &mut *self.solver.program;
        let declared = program.dispatch(bound, message).map(|method| program.methods[method]);
        let mut classes = self.held_classes.clone();
        classes.retain(|&class| bound != TypeId::OBJECT && program.types.fits(class, bound));
        let methods = classes.into_iter().filter_map(|class| program.dispatch(class, message));
        let mut callees: Vec<_> = methods.filter_map(|method| self.by_method.get(&method).copied()).collect();
        // A caller's override of the project's own code is like a test: no chain is expected to run through it.
        if !matches!(declared, Some(MethodKind::Code(_))) {
            callees.push(model);
        }
        callees.into()
    }
}
