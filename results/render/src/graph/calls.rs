//! The call graph of a unit, as the source shows it: calls lead through the methods that the report leaves out.

use std::collections::{BTreeMap, BTreeSet};

use ducat_coverage::{ClassReport, MethodReport};
use ducat_method::members::outline::{Body, Call, CallKind, Step};
use ducat_program::units::{MemberId, Unit};

use super::{Error, Graph, Kind, LinkKind, Role, not_analysed};
use crate::target::Member;
use crate::witness::OutlinedReport;

/// Methods go by their indexes in the unit.
pub(super) struct Calls<'a> {
    outlined: &'a OutlinedReport<'a>,
    pub unit: Unit<'a, 'a>,
    /// The class that was asked for, by its index in the program.
    pub class: usize,
}

/// What one instruction may call.
#[derive(Default)]
pub(super) struct Callees {
    pub methods: BTreeSet<usize>,
    /// Whether it may also run none of them.
    pub may_pass: bool,
}

impl<'a> Calls<'a> {
    pub fn around(outlined: &'a OutlinedReport<'a>, class: &ClassReport) -> Result<Self, Error> {
        let position = outlined.position_of(class.id).ok_or_else(|| not_analysed(class, None))?;
        Ok(Self { outlined, unit: Unit::around(&outlined.program, position), class: position })
    }

    /// That of a method with around advice is the weaver's, which calls the advice.
    pub fn position_of(&self, member: Member) -> Result<usize, Error> {
        let id = self.outlined.id_of(member);
        let has_it = |&it: &usize| !self.unit.body(it).is_moved && self.source_of(it) == id;
        let position = (0..self.unit.methods.len()).find(has_it).or_else(|| self.unit.position_of(id?));
        position.ok_or_else(|| not_analysed(member.0, Some(member.1)))
    }

    /// The method that the report has for one. A copy of advice has the advice.
    fn source_of(&self, method: usize) -> Option<MemberId> {
        let id = self.unit.methods[method].id;
        self.outlined.program.original_of(id).or_else(|| self.outlined.body_of(id))
    }

    /// The position in its class file of the code to draw for a method.
    pub fn code_of(&self, method: usize) -> usize {
        let id = self.unit.methods[method].id;
        self.outlined.program.original_of(id).unwrap_or(id).index
    }

    pub fn named(&self, method: usize) -> Option<(Member<'a>, String)> {
        let id = self.source_of(method)?;
        let name = self.outlined.name_of(id, Some(self.class).filter(|&it| it == id.class));
        Some((
            self.outlined.member(id)?,
            if self.code_of(method) == id.index { name } else { format!("advised {name}") },
        ))
    }

    /// What code outside may call. A nested class has only its own, and what it inherits.
    pub fn entries(&self) -> Vec<usize> {
        let program = &self.outlined.program;
        let is_outermost = self
            .unit
            .subjects
            .iter()
            .all(|&it| program.classes[it].name.len() >= program.classes[self.class].name.len());
        let is_entry = |&method: &usize| {
            let node = &self.unit.methods[method];
            node.is_entry && (is_outermost || program.inherits(self.class, node.id.class))
        };
        self.shown((0..self.unit.methods.len()).filter(is_entry)).into_iter().collect()
    }

    /// By the offset of the instruction, in the code that is drawn.
    pub fn made_by(&self, method: usize) -> BTreeMap<u16, Callees> {
        let original = self
            .outlined
            .program
            .original_of(self.unit.methods[method].id)
            .map(|it| self.outlined.program.method(it));
        let mut found = BTreeMap::<_, Callees>::new();
        for (call, site) in
            calls_in(self.unit.body(method)).zip(self.unit.methods[method].calls.iter().flatten())
        {
            let is_lambda = matches!(call.kind, CallKind::Lambda { .. });
            let offsets = match original {
                // It is the advice that runs a closure.
                _ if is_lambda && call.owner.contains("$AjcClosure") => Vec::new(),
                Some(advice) => counterparts(advice, call),
                None => vec![call.offset],
            };
            for offset in offsets {
                let callees = found.entry(offset).or_default();
                callees.methods.extend(self.shown(site.callees.iter().copied()));
                callees.may_pass |= site.may_leave && !is_lambda;
            }
        }
        found.retain(|_, callees| !callees.methods.is_empty());
        found
    }

    fn callees(&self, method: usize) -> BTreeSet<usize> {
        self.made_by(method).into_values().flat_map(|callees| callees.methods).collect()
    }

    /// The methods that these lead to, with themselves, in the order in which they are found.
    pub fn reached_from(&self, starts: &[usize]) -> Vec<usize> {
        let mut found = starts.to_vec();
        let mut seen = BTreeSet::from_iter(starts.iter().copied());
        for next in 0.. {
            let Some(&method) = found.get(next) else { break };
            found.extend(self.callees(method).into_iter().filter(|&it| seen.insert(it)));
        }
        found
    }

    /// Each of these that the report has, and for the others what they call.
    fn shown(&self, methods: impl Iterator<Item = usize>) -> BTreeSet<usize> {
        let mut found = BTreeSet::new();
        let mut seen = BTreeSet::new();
        let mut unvisited = Vec::from_iter(methods);
        while let Some(method) = unvisited.pop() {
            if self.source_of(method).and_then(|it| self.outlined.member(it)).is_some() {
                found.insert(method);
            } else if seen.insert(method) {
                unvisited.extend(self.unit.methods[method].callees());
            }
        }
        found
    }
}

fn calls_in(body: &Body) -> impl Iterator<Item = &Call> {
    let steps = body.blocks.iter().flat_map(|block| &block.steps);
    steps.filter_map(|step| if let Step::Call(call) = step { Some(&**call) } else { None })
}

/// The offsets of the calls in advice that a call in its copy stands for.
fn counterparts(advice: &Body, copy: &Call) -> Vec<u16> {
    let is_it = |call: &&Call| {
        call.name == copy.name || (call.name.ends_with("proceed") && copy.name.contains("_aroundBody"))
    };
    calls_in(advice).filter(is_it).map(|call| call.offset).collect()
}

impl<'r> Graph<'r> {
    /// That of a class, or the part of it that one method leads to.
    pub fn calls(
        outlined: &'r OutlinedReport<'r>,
        class: &'r ClassReport,
        method: Option<&'r MethodReport>,
    ) -> Result<Self, Error> {
        let calls = Calls::around(outlined, class)?;
        let mut graph = Self::empty(Kind::Calls, class, method);
        let starts = match method {
            Some(method) => vec![calls.position_of((class, method))?],
            None => calls.entries(),
        };
        let frame = method.is_none().then(|| graph.add(Role::Frame("call"), None));
        let mut nodes = BTreeMap::new();
        for (method, named) in
            calls.reached_from(&starts).into_iter().filter_map(|it| Some((it, calls.named(it)?)))
        {
            let node = graph.add(Role::Method, Some(graph.methods.len()));
            graph.nodes[node].status = named.0.1.blocks.iter().map(|block| block.status).max();
            graph.methods.push(named);
            nodes.insert(method, node);
        }
        if let Some(frame) = frame {
            for start in starts.iter() {
                graph.join(frame, nodes[start], LinkKind::Call);
            }
        }
        for (&method, &node) in &nodes {
            let callees = calls.callees(method);
            for callee in callees.iter() {
                graph.join(node, nodes[callee], LinkKind::Call);
            }
        }
        Ok(graph.in_order())
    }
}
