//! Works out summaries as they are asked for, through calls, overriding and recursion.
//!
//! Each starts as "does nothing" and only grows. A method is looked at again whenever a summary that it used
//! has grown, so the result does not depend on the order of the questions.

use std::collections::BTreeSet;

use ducat_classfile::{Code, Label, MemberRef, access, dotted};
use rustc_hash::{FxHashMap, FxHashSet};
use typed_arena::Arena;

use super::body::Body;
use super::contracts::{self, is_stateless_class};
use super::overrides::{Override, Overrides};
use super::summary::{Cause, Parameters, Summary};
use super::transfer::{Call, Dispatch};
use crate::ClassPath;
use crate::loader::{Declared, Hierarchy, Loaded, Resolved};

pub(super) enum Source<'a> {
    Code(Declared<'a>),
    /// The nodes of the methods that the call may run.
    Targets(Vec<usize>),
    Contract(&'static str),
    Stated(&'a Override),
    Missing(&'a [u8]),
}

pub(super) struct Node<'a> {
    pub method: MemberRef<'a>,
    pub source: Source<'a>,
    pub summary: Summary,
    /// The first reason that was found for each change. Those of a recursion therefore lead out of it.
    pub causes: Vec<(Cause, Parameters)>,
    pub cache: Option<Label>,
    users: FxHashSet<usize>,
}

pub(crate) struct Solver<'a> {
    pub(super) hierarchy: Hierarchy<'a>,
    overrides: Overrides<'a>,
    pub(super) nodes: Vec<Node<'a>>,
    numbers: FxHashMap<Call<'a>, usize>,
    /// The newest comes first, which is a callee before its caller.
    unsettled: BTreeSet<usize>,
}

impl<'a> Solver<'a> {
    pub fn new(
        class_path: &'a ClassPath<'a>,
        arena: &'a Arena<Loaded<'a>>,
        overrides: &'a [Override],
    ) -> Self {
        let (nodes, numbers, unsettled) = Default::default();
        Self {
            hierarchy: Hierarchy::new(class_path, arena),
            overrides: Overrides::of(overrides),
            nodes,
            numbers,
            unsettled,
        }
    }

    pub fn solve(&mut self, call: Call<'a>) -> Summary {
        let node = self.settled(call);
        self.nodes[node].summary
    }

    pub(super) fn settled(&mut self, call: Call<'a>) -> usize {
        let node = self.node(call);
        while let Some(next) = self.unsettled.pop_last() {
            self.revise(next);
        }
        node
    }

    pub fn missing(&self) -> BTreeSet<String> {
        let missing = self.nodes.iter().filter_map(|node| match node.source {
            Source::Missing(class) => Some(dotted(class)),
            _ => None,
        });
        missing.collect()
    }

    fn node(&mut self, call: Call<'a>) -> usize {
        if let Some(&known) = self.numbers.get(&call) {
            return known;
        }
        let number = self.nodes.len();
        let (causes, cache, users) = Default::default();
        let source = Source::Targets(Vec::new());
        let summary = Summary::default();
        self.nodes.push(Node { method: call.method, source, summary, causes, cache, users });
        self.numbers.insert(call, number);
        (self.nodes[number].source, self.nodes[number].summary) = self.source_of(call);
        self.unsettled.insert(number);
        number
    }

    fn source_of(&mut self, call @ Call { method, dispatch }: Call<'a>) -> (Source<'a>, Summary) {
        let by_contract = |(summary, reason)| (Source::Contract(reason), summary);
        let resolved = self.hierarchy.resolve(method);
        let is_static = matches!(resolved, Resolved::Method(it) if it.method.is(access::STATIC));
        if let Some((stated, summary)) = self.overrides.find(method, is_static) {
            return (Source::Stated(stated), summary);
        }
        let declared = match (contracts::by_name(method), resolved) {
            (Some(contract), _) => return by_contract(contract),
            (None, Resolved::Missing(class)) => return (Source::Missing(class), Summary::READS),
            (None, Resolved::Method(declared)) => declared,
        };
        let is_of_jdk = self.hierarchy.class(method.owner).is_some_and(|class| class.home.is_jdk);
        if let Some(contract) =
            (is_of_jdk && !is_static).then(|| contracts::by_kind(&mut self.hierarchy, method)).flatten()
        {
            return by_contract(contract);
        }
        let mut targets = if dispatch == Dispatch::Virtual {
            self.hierarchy.overriders(method, declared)
        } else {
            Vec::new()
        };
        if targets.is_empty() || !declared.method.is(access::ABSTRACT) {
            targets.insert(0, declared);
        }
        let direct = |target: Declared<'a>| Call { method: target.reference(), dispatch: Dispatch::Direct };
        match targets.as_slice() {
            [only] if direct(*only) != call => {}
            [only] if only.method.attribute("Code").is_some() => {
                return (Source::Code(declared), Summary::default());
            }
            [_] => return by_contract(contracts::without_code(method, is_static)),
            _ => {}
        }
        (
            Source::Targets(targets.into_iter().map(|target| self.node(direct(target))).collect()),
            Summary::default(),
        )
    }

    fn summary_for(&mut self, user: usize, node: usize) -> Summary {
        self.nodes[node].users.insert(user);
        self.nodes[node].summary
    }

    fn revise(&mut self, number: usize) {
        let mut summary = self.nodes[number].summary;
        let mut causes = Vec::new();
        match &self.nodes[number].source {
            &Source::Code(declared) => {
                let Ok(Some(code)) = Code::of(&declared.class.file, declared.method) else { return };
                let mut summary_of = |call| {
                    let callee = self.node(call);
                    self.summary_for(number, callee)
                };
                let Body { summary: mut found, causes: changers, cache, .. } =
                    Body::of(declared, &code, &mut summary_of);
                if !declared.method.is(access::STATIC) && is_stateless_class(declared.class.file.name) {
                    (found.writes, found.writes_inside) = (found.writes & !1, found.writes_inside & !1);
                }
                summary = summary.or(found);
                causes.extend(changers.into_iter().map(|(at, changed)| (Cause::Instruction(at), changed)));
                self.nodes[number].cache = cache;
            }
            Source::Targets(targets) => {
                for target in targets.clone() {
                    let found = self.summary_for(number, target);
                    causes.push((Cause::Target(target), found.changes()));
                    summary = summary.or(found);
                }
            }
            Source::Contract(_) | Source::Stated(_) | Source::Missing(_) => {}
        }
        let node = &mut self.nodes[number];
        let earlier = std::mem::replace(&mut node.summary, summary);
        if earlier != summary {
            node.causes.extend(
                causes.into_iter().filter(|cause| cause.1 & summary.changes() & !earlier.changes() != 0),
            );
            self.unsettled.extend(&node.users);
        }
    }
}
