//! The code that calls on one class can run without leaving it.

use std::collections::BTreeSet;

use ducat_classfile::access;
use ducat_method::members::outline::{Body, Call, Part};
use fixedbitset::FixedBitSet;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Visitable};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::program::{MemberId, Program, calls_of};

/// A class with those nested in it, what they inherit from the project, and the advice that is woven into them. The
/// unit of an aspect also has the methods that it advises.
///
/// A *node* is an index into [`Self::methods`].
pub struct Unit<'p, 'o> {
    pub program: &'p Program<'o>,
    /// The top-level class and those nested in it.
    pub subjects: Vec<usize>,
    /// The entries, and what they can call.
    pub methods: Vec<UnitMethod>,
    /// The classes whose methods it follows, apart from aspects.
    pub(super) classes: BTreeSet<usize>,
    pub(super) nodes: FxHashMap<MemberId, usize>,
}

pub struct UnitMethod {
    pub id: MemberId,
    /// Whether code outside the unit may call it.
    pub is_entry: bool,
    /// For each of its blocks, the calls among that block's steps.
    pub calls: Vec<Vec<CallSite>>,
    pub can_throw: bool,
}

pub struct CallSite {
    /// Indexes into [`Unit::methods`].
    pub callees: SmallVec<[usize; 1]>,
    /// Whether it may run code outside the unit instead.
    pub may_call_outside_unit: bool,
}

impl UnitMethod {
    pub fn callees(&self) -> impl Iterator<Item = usize> {
        self.calls.iter().flatten().flat_map(|site| site.callees.iter().copied())
    }
}

impl<'o> Unit<'_, 'o> {
    /// The index of a method in [`Self::methods`].
    pub fn position_of(&self, method: MemberId) -> Option<usize> {
        self.nodes.get(&method).copied()
    }

    pub fn body(&self, node: usize) -> &'o Body {
        self.program.method(self.methods[node].id)
    }

    /// Each call of a method, with what it may run.
    pub(super) fn call_sites(&self, node: usize) -> impl Iterator<Item = (&'o Call, &CallSite)> {
        calls_of(self.body(node)).zip(self.methods[node].calls.iter().flatten())
    }

    pub(super) fn can_throw(&self, site: &CallSite) -> bool {
        site.may_call_outside_unit || site.callees.iter().any(|&callee| self.methods[callee].can_throw)
    }

    /// The method that has a node's code, if the source shows one, and the advice that is woven into that code.
    pub fn advice_of(&self, node: usize) -> (Option<MemberId>, BTreeSet<MemberId>) {
        let mut written = None;
        let mut advice = BTreeSet::new();
        if self.is_weavers(node) {
            return (written, advice);
        }
        // The weaver moves code into methods and closures of its own, so the search goes on through those.
        let mut seen = BTreeSet::new();
        let mut unvisited = vec![node];
        while let Some(next) = unvisited.pop() {
            let id = self.methods[next].id;
            let body = self.body(next);
            if next != node && body.part == Part::Advice {
                advice.insert(id);
                continue;
            }
            let has_own_code = next == node || self.is_weavers(next) || self.program.is_closure(id.class);
            if has_own_code && seen.insert(next) {
                if body.shown.is_some() {
                    written = Some(id);
                }
                advice.extend(self.program.original_of(id));
                unvisited.extend(self.methods[next].callees());
            }
        }
        (written, advice)
    }

    /// Whether a method is one that the weaver or the compiler added.
    fn is_weavers(&self, node: usize) -> bool {
        let body = self.body(node);
        body.is_moved || (body.shown.is_none() && body.access & access::SYNTHETIC != 0)
    }
}

/// Some of the calls among a unit's methods, to be followed from callees to callers.
pub(super) struct Callers(DiGraph<(), (), usize>);

impl Callers {
    /// Takes the calls for which `is_wanted` holds.
    pub fn of(unit: &Unit, is_wanted: impl Fn(&Call) -> bool) -> Self {
        let mut graph = DiGraph::default();
        for _ in &unit.methods {
            graph.add_node(());
        }
        for caller in 0..unit.methods.len() {
            for (_, site) in unit.call_sites(caller).filter(|(call, _)| is_wanted(call)) {
                graph.extend_with_edges(site.callees.iter().map(|&callee| (callee, caller)));
            }
        }
        Self(graph)
    }

    pub fn direct(&self, node: usize) -> impl Iterator<Item = usize> {
        self.0.neighbors(NodeIndex::new(node)).map(NodeIndex::index)
    }

    /// Some methods with all that call them, directly or not.
    pub fn transitive(&self, nodes: impl IntoIterator<Item = usize>) -> FixedBitSet {
        let mut search = Dfs::from_parts(nodes.into_iter().map(NodeIndex::new).collect(), self.0.visit_map());
        while search.next(&self.0).is_some() {}
        search.discovered
    }
}
