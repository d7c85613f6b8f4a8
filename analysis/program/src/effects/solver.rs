//! Works out summaries as they are asked for, through calls, overriding and recursion.
//!
//! Each distinct call is a node of a graph. Its summary starts as "does nothing" and only grows. A node is revised
//! whenever a summary that it used has grown, so the result does not depend on the order of the questions.

use std::collections::BTreeSet;
use std::ops::Index;

use ducat_classfile::{ClassName, Code, Label, MemberRef, access};
use ducat_data::Override;
use index_vec::{IndexVec, define_index_type};
use rustc_hash::{FxHashMap, FxHashSet};
use typed_arena::Arena;

use super::body::BodyEffects;
use super::contracts::{self, Contract};
use super::overrides::{Overrides, stated_summary};
use super::sets::{Binding, Parameters};
use super::summary::Summary;
use super::transfer::{Call, Dispatch};
use crate::class_path::ClassPath;
use crate::loader::{ClassLoader, DeclaredMethod, LoadedClass, MissingClass};

define_index_type! { pub(super) struct NodeId = u32; }

/// What a call's summary is based on.
pub(super) enum Basis<'a> {
    Code(DeclaredMethod<'a>),
    /// The direct calls of the methods that it may run.
    Targets(Vec<NodeId>),
    Contract(Contract),
    Stated(&'a Override, Binding),
    /// The method may be in this class, which is not on the class path.
    Missing(&'a ClassName),
}

/// Why a call may change a parameter.
#[derive(Clone, Copy)]
pub(super) enum Cause {
    Instruction(Label),
    /// It may run this node's method.
    Target(NodeId),
}

pub(super) struct Node<'a> {
    pub method: MemberRef<'a>,
    pub basis: Basis<'a>,
    pub summary: Summary,
    /// The first cause that was found for each change. So the causes in a recursion lead out of it.
    pub causes: Vec<(Cause, Parameters)>,
    /// A write that was taken for the filling of a cache.
    pub cache_write: Option<Label>,
    /// The nodes whose summaries were made from this one's.
    dependents: FxHashSet<NodeId>,
}

pub(crate) struct Solver<'a> {
    pub(super) loader: ClassLoader<'a>,
    overrides: Overrides<'a>,
    nodes: IndexVec<NodeId, Node<'a>>,
    node_of_call: FxHashMap<Call<'a>, NodeId>,
    /// The newest node is revised first, which puts a callee before its caller.
    work_list: BTreeSet<NodeId>,
}

impl<'a> Index<NodeId> for Solver<'a> {
    type Output = Node<'a>;

    fn index(&self, node: NodeId) -> &Node<'a> {
        &self.nodes[node]
    }
}

impl Basis<'_> {
    fn initial_summary(&self) -> Summary {
        match *self {
            Self::Code(_) | Self::Targets(_) => Summary::default(),
            Self::Contract(contract) => contract.summary,
            Self::Stated(stated, binding) => stated_summary(stated, binding),
            Self::Missing(_) => Summary::READS,
        }
    }
}

impl<'a> Solver<'a> {
    pub fn new(
        class_path: &'a ClassPath<'a>,
        arena: &'a Arena<LoadedClass<'a>>,
        overrides: &'a [Override],
    ) -> Self {
        Self {
            loader: ClassLoader::new(class_path, arena),
            overrides: Overrides::of(overrides),
            nodes: IndexVec::new(),
            node_of_call: FxHashMap::default(),
            work_list: BTreeSet::new(),
        }
    }

    pub fn summary_of(&mut self, call: Call<'a>) -> Summary {
        let node = self.solve(call);
        self.nodes[node].summary
    }

    /// The node of a call, with its final summary.
    pub(super) fn solve(&mut self, call: Call<'a>) -> NodeId {
        let node = self.node_of(call);
        while let Some(next) = self.work_list.pop_last() {
            self.revise(next);
        }
        node
    }

    /// The dotted names of the classes that were needed and not found.
    pub fn missing(&self) -> BTreeSet<String> {
        let missing = self.nodes.iter().filter_map(|node| match node.basis {
            Basis::Missing(class) => Some(class.dotted()),
            _ => None,
        });
        missing.collect()
    }

    fn node_of(&mut self, call: Call<'a>) -> NodeId {
        if let Some(&known) = self.node_of_call.get(&call) {
            return known;
        }
        // The node is added before its basis is known, since the call may be one of its own targets.
        let id = self.nodes.push(Node {
            method: call.method,
            basis: Basis::Targets(Vec::new()),
            summary: Summary::default(),
            causes: Vec::new(),
            cache_write: None,
            dependents: FxHashSet::default(),
        });
        self.node_of_call.insert(call, id);
        let basis = self.basis_of(call);
        self.nodes[id].summary = basis.initial_summary();
        self.nodes[id].basis = basis;
        self.work_list.insert(id);
        id
    }

    /// The settings go before the contracts, and those before the code.
    fn basis_of(&mut self, call: Call<'a>) -> Basis<'a> {
        let method = call.method;
        let resolved = self.loader.resolve(method);
        let binding = resolved.map_or(Binding::Instance, |declared| Binding::of(declared.member));
        if let Some(stated) = self.overrides.find(method) {
            return Basis::Stated(stated, binding);
        }
        if let Some(contract) = contracts::by_name(method) {
            return Basis::Contract(contract);
        }
        let declared = match resolved {
            Ok(declared) => declared,
            Err(MissingClass(class)) => return Basis::Missing(class),
        };
        let is_of_jdk = self.loader.class(method.owner).is_some_and(|class| class.location.is_jdk);
        if is_of_jdk
            && binding == Binding::Instance
            && let Some(contract) = contracts::by_supertypes(method, &self.loader.supertypes(method.owner))
        {
            return Basis::Contract(contract);
        }

        let targets = self.targets_of(call, declared);
        if targets != [call] {
            Basis::Targets(targets.into_iter().map(|target| self.node_of(target)).collect())
        } else if declared.member.attribute("Code").is_some() {
            Basis::Code(declared)
        } else {
            Basis::Contract(contracts::without_code(method, binding))
        }
    }

    /// A direct call of each method that a call may run. An abstract method counts only if nothing overrides it.
    fn targets_of(&mut self, call: Call<'a>, declared: DeclaredMethod<'a>) -> Vec<Call<'a>> {
        let mut targets = match call.dispatch {
            Dispatch::Virtual => self.loader.overriders(call.method, declared),
            Dispatch::Direct => Vec::new(),
        };
        if targets.is_empty() || !declared.member.is(access::ABSTRACT) {
            targets.insert(0, declared);
        }
        targets
            .into_iter()
            .map(|target| Call { method: target.reference(), dispatch: Dispatch::Direct })
            .collect()
    }

    /// The summary of `node` so far. `dependent` is revised again if it grows.
    fn summary_for(&mut self, dependent: NodeId, node: NodeId) -> Summary {
        self.nodes[node].dependents.insert(dependent);
        self.nodes[node].summary
    }

    fn revise(&mut self, id: NodeId) {
        let old = self.nodes[id].summary;
        let mut new = old;
        let mut causes = Vec::new();
        match &self.nodes[id].basis {
            &Basis::Code(method) => {
                let Ok(Some(code)) = Code::of(&method.class.file, method.member) else { return };
                let effects = BodyEffects::of(method, &code, &mut |call| {
                    let callee = self.node_of(call);
                    self.summary_for(id, callee)
                });
                new = new.join(effects.summary);
                causes.extend(
                    effects.first_changes.into_iter().map(|(at, changed)| (Cause::Instruction(at), changed)),
                );
                self.nodes[id].cache_write = effects.cache_write;
            }
            Basis::Targets(targets) => {
                for target in targets.clone() {
                    let summary = self.summary_for(id, target);
                    new = new.join(summary);
                    causes.push((Cause::Target(target), summary.changes()));
                }
            }
            Basis::Contract(_) | Basis::Stated(..) | Basis::Missing(_) => {}
        }
        if new != old {
            let newly_changed = new.changes() - old.changes();
            let node = &mut self.nodes[id];
            node.summary = new;
            node.causes.extend(causes.into_iter().filter(|(_, changed)| changed.overlaps(newly_changed)));
            self.work_list.extend(&node.dependents);
        }
    }
}
