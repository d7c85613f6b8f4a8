//! The calls within a unit, as the source shows them: a call leads through the methods that the report leaves out.

use std::collections::{BTreeMap, BTreeSet};

use ducat_coverage::ClassReport;
use ducat_method::members::CLOSURE;
use ducat_method::members::outline::{Body, Call, CallKind, Step};
use ducat_program::units::{MemberId, Unit};

use super::{Error, NamedMethod};
use crate::target::Member;
use crate::witness::OutlinedReport;

/// A method goes by its index in the unit.
pub(super) struct UnitCalls<'a> {
    pub outlined: &'a OutlinedReport<'a>,
    pub unit: Unit<'a, 'a>,
    /// The class that was asked for, by its index in the program.
    pub class: usize,
}

/// What one instruction may call.
#[derive(Default)]
pub(super) struct Callees {
    pub methods: BTreeSet<usize>,
    /// Whether it may also run none of them.
    pub may_run_none: bool,
}

impl<'a> UnitCalls<'a> {
    pub fn around(outlined: &'a OutlinedReport<'a>, class: &ClassReport) -> Result<Self, Error> {
        let class = outlined.position_of(class.id).ok_or_else(|| Error::not_analysed(class, None))?;
        Ok(Self { outlined, unit: Unit::around(&outlined.program, class), class })
    }

    /// The method that a call to a reported one runs. With around advice that is the weaver's, which calls the advice.
    pub fn position_of(&self, (class, method): Member) -> Result<usize, Error> {
        let id = self.outlined.id_of((class, method));
        let stands_for_it = |&other: &usize| !self.unit.body(other).is_moved && self.reported_id(other) == id;
        let position =
            (0..self.unit.methods.len()).find(stands_for_it).or_else(|| self.unit.position_of(id?));
        position.ok_or_else(|| Error::not_analysed(class, Some(method)))
    }

    /// The method that the report has for one. A copy of advice has the advice.
    fn reported_id(&self, method: usize) -> Option<MemberId> {
        let id = self.unit.methods[method].id;
        self.outlined.program.original_of(id).or_else(|| self.outlined.body_of(id))
    }

    /// The position in its class file of the code to draw for a method.
    pub fn code_of(&self, method: usize) -> usize {
        let id = self.unit.methods[method].id;
        self.outlined.program.original_of(id).unwrap_or(id).index
    }

    /// A method with its name in the graph, if the report has it.
    pub fn named(&self, method: usize) -> Option<NamedMethod<'a>> {
        let id = self.reported_id(method)?;
        let mut name =
            self.outlined.name_of(id, if id.class == self.class { Some(self.class) } else { None });
        if self.code_of(method) != id.index {
            name = format!("advised {name}");
        }
        let (class, method) = self.outlined.member(id)?;
        Some(NamedMethod { class, method, name })
    }

    /// The methods that code outside may call. A nested class has only its own, and what it inherits.
    pub fn entries(&self) -> Vec<usize> {
        let program = &self.outlined.program;
        let length_of_name = |class: usize| program.classes[class].name.len();
        let is_outermost =
            self.unit.subjects.iter().all(|&other| length_of_name(other) >= length_of_name(self.class));
        let is_entry = |&method: &usize| {
            let method = &self.unit.methods[method];
            method.is_entry && (is_outermost || program.inherits(self.class, method.id.class))
        };
        self.first_reported((0..self.unit.methods.len()).filter(is_entry)).into_iter().collect()
    }

    /// The calls that a method makes, by their offsets in the code that is drawn.
    pub fn made_by(&self, method: usize) -> BTreeMap<u16, Callees> {
        let program = &self.outlined.program;
        let copied_advice =
            program.original_of(self.unit.methods[method].id).map(|advice| program.method(advice));
        let call_sites = self.unit.methods[method].calls.iter().flatten();
        let mut found = BTreeMap::<_, Callees>::new();
        for (call, call_site) in calls_in(self.unit.body(method)).zip(call_sites) {
            let is_lambda = matches!(call.kind, CallKind::Lambda { .. });
            // It is the advice that runs a closure, not the method that makes it.
            if is_lambda && call.owner.contains(CLOSURE) {
                continue;
            }
            let offsets = match copied_advice {
                Some(advice) => counterparts(advice, call),
                None => vec![call.offset],
            };
            for offset in offsets {
                let callees = found.entry(offset).or_default();
                callees.methods.extend(self.first_reported(call_site.callees.iter().copied()));
                callees.may_run_none |= call_site.may_call_outside_unit && !is_lambda;
            }
        }
        found.retain(|_, callees| !callees.methods.is_empty());
        found
    }

    pub fn callees(&self, method: usize) -> BTreeSet<usize> {
        self.made_by(method).into_values().flat_map(|callees| callees.methods).collect()
    }

    /// Some methods and all that they lead to, breadth first.
    pub fn reached_from(&self, starts: &[usize]) -> Vec<usize> {
        let mut found = starts.to_vec();
        let mut seen = BTreeSet::from_iter(starts.iter().copied());
        let mut visited = 0;
        while let Some(&method) = found.get(visited) {
            visited += 1;
            for callee in self.callees(method) {
                if seen.insert(callee) {
                    found.push(callee);
                }
            }
        }
        found
    }

    /// Each of some methods that the report has, and for the others the first reported ones that they call.
    fn first_reported(&self, methods: impl Iterator<Item = usize>) -> BTreeSet<usize> {
        let mut found = BTreeSet::new();
        let mut seen = BTreeSet::new();
        let mut unvisited = Vec::from_iter(methods);
        while let Some(method) = unvisited.pop() {
            if self.reported_id(method).and_then(|id| self.outlined.member(id)).is_some() {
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
    let is_counterpart = |call: &&Call| {
        call.name == copy.name || (call.name.ends_with("proceed") && copy.name.contains("_aroundBody"))
    };
    calls_in(advice).filter(is_counterpart).map(|call| call.offset).collect()
}
