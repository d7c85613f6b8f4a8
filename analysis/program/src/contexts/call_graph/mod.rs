//! The call graph that the points-to analysis has found, divided into strongly connected components (SCCs).
//!
//! The points-to analysis may have many instances of one method, each for a context. Here they are one
//! [`Procedure`], since chains tell its calls apart later. A model of the JDK stays one procedure for each instance,
//! or every caller of `forEach` would seem to call the lambdas of all the others.

mod procedure;
mod targets;

pub(super) use procedure::{Procedure, ProcedureId, Scc, SccId, Target, is_followed};

use index_vec::IndexVec;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use crate::points_to::{CsMethodId, MethodId, MethodKind, Solver};
use targets::ProcedureEdge;

/// A recursion of more procedures gets no escape graph.
const MAX_RECURSION_SIZE: usize = 500;

pub(super) struct CallGraph<'a> {
    pub procedures: IndexVec<ProcedureId, Procedure<'a>>,
    /// The members of each SCC, in order. Callees come before their callers. The last entry is no true SCC: it has
    /// all the procedures that [start chains](Procedure::starts_chains).
    pub sccs: IndexVec<SccId, Vec<ProcedureId>>,
    /// Only methods with code, and lambdas.
    by_method: FxHashMap<MethodId, ProcedureId>,
}

impl<'a> CallGraph<'a> {
    pub fn of(solver: &mut Solver<'_, 'a>) -> Self {
        let mut graph =
            Self { procedures: IndexVec::new(), sccs: IndexVec::new(), by_method: FxHashMap::default() };
        let procedure_of: IndexVec<CsMethodId, _> =
            solver.cs_methods().map(|instance| graph.add_instance(solver, instance)).collect();
        let edges = solver.call_edges().map(|edge| ProcedureEdge {
            caller: procedure_of[edge.caller],
            statement: edge.statement,
            callee: procedure_of[edge.callee],
        });
        let edges = edges.collect();
        targets::resolve(solver, &mut graph.procedures, &graph.by_method, edges);
        graph.find_sccs();
        graph
    }

    fn add_instance(&mut self, solver: &mut Solver<'_, 'a>, instance: CsMethodId) -> ProcedureId {
        let method = solver.method_of(instance);
        let next = self.procedures.next_idx();
        let id = match solver.program.methods[method] {
            MethodKind::Code(_) | MethodKind::Lambda(_) => *self.by_method.entry(method).or_insert(next),
            _ => next,
        };
        if id == next {
            self.procedures.push(Procedure::new(solver, method));
        }
        self.procedures[id].add_instance(solver, instance);
        id
    }

    fn find_sccs(&mut self) {
        let mut graph = DiGraph::<(), ()>::new();
        for _ in &self.procedures {
            graph.add_node(());
        }
        for caller in self.procedures.indices() {
            graph.extend_with_edges(self.chain_callees(caller).map(|callee| (caller.raw(), callee.raw())));
        }
        let mut top = Vec::new();
        for nodes in kosaraju_scc(&graph) {
            let members: Vec<_> = nodes.iter().map(|node| ProcedureId::from_usize(node.index())).collect();
            if self[members[0]].starts_chains {
                top.extend(members);
            } else {
                let first = NodeIndex::new(members[0].index());
                let is_recursive = members.len() > 1 || graph.contains_edge(first, first);
                self.add_scc(members, Scc { id: self.sccs.next_idx(), is_recursive });
            }
        }
        self.add_scc(top, Scc { id: self.sccs.next_idx(), is_recursive: false });
    }

    fn add_scc(&mut self, mut members: Vec<ProcedureId>, scc: Scc) {
        members.sort_unstable();
        for &member in &members {
            self.procedures[member].scc = scc;
        }
        self.sccs.push(members);
    }

    /// `None` for a method that no entry point reaches.
    pub fn procedure_of(&self, method: MethodId) -> Option<ProcedureId> {
        self.by_method.get(&method).copied()
    }

    /// The callees that a chain can go on to from a procedure. One may come more than once.
    pub fn chain_callees(&self, caller: ProcedureId) -> impl Iterator<Item = ProcedureId> {
        self[caller].callees().filter(|&callee| !self[callee].starts_chains)
    }

    /// The last entry of [`Self::sccs`], which has no caller.
    pub fn top(&self) -> SccId {
        self.sccs.last_idx()
    }

    /// Whether an SCC is a recursion that is too large for an escape graph.
    pub fn is_oversized(&self, scc: SccId) -> bool {
        scc != self.top() && self.sccs[scc].len() > MAX_RECURSION_SIZE
    }
}

impl<'a> std::ops::Index<ProcedureId> for CallGraph<'a> {
    type Output = Procedure<'a>;

    fn index(&self, id: ProcedureId) -> &Procedure<'a> {
        &self.procedures[id]
    }
}
