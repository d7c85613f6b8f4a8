//! Whether a test can *steer* the inputs of a method: choose them as arguments of a public method, which each call on
//! the way hands on as they are.

use std::cell::RefCell;
use std::rc::Rc;

use ducat_classfile::{Label, Member, MemberRef, access};
use ducat_method::Flow;
use rustc_hash::FxHashMap;

use super::arguments::Question;
use super::callers::{Callers, MOST_CALLERS, MethodId};
use super::influence::Influence;
use super::inputs::Inputs;
use crate::Status;

const MOST_CALLS: usize = 3;

/// How far a test has a say in some inputs of a method.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    /// A public method hands them on through so many calls, or has them itself.
    Steered(usize),
    /// Callers compute them, or have tested them, or are not known.
    Indirect,
    /// Every caller passes a constant, or has tested the very same setting. Or only the code itself makes the setting.
    Closed,
}

/// The methods of the project, each analysed when it is first asked for.
pub(super) struct Methods<'c> {
    pub callers: &'c Callers<'c>,
    influences: RefCell<FxHashMap<MethodId, Option<Rc<Influence<'c>>>>>,
}

impl<'c> Methods<'c> {
    pub fn new(callers: &'c Callers<'c>) -> Self {
        Self { callers, influences: RefCell::default() }
    }

    pub fn influence(&self, (class, method): MethodId) -> Option<Rc<Influence<'c>>> {
        let analyse = || {
            let class = self.callers.classes.get(&class)?;
            Influence::of(Flow::of(class, class.file.methods.get(method)?).ok()?, &self.callers.properties)
                .map(Rc::new)
        };
        self.influences.borrow_mut().entry((class, method)).or_insert_with(analyse).clone()
    }

    /// `setting` is the one that they are, if they are one.
    pub fn reach(&self, id: MethodId, inputs: Inputs, setting: Option<MemberRef>) -> Reach {
        let constructors =
            setting.map(|setting| self.callers.properties.only_constructors_of(setting)).unwrap_or_default();
        let is_fixed = |&(constructor, slot): &(MethodId, u16)| {
            match self.reach(constructor, Inputs::parameter(slot.into()), None) {
                Reach::Steered(_) => false,
                // A factory that never ran may let users choose it.
                Reach::Indirect => {
                    self.callers.is_internal(constructor)
                        || self.callers.unrun_callers_of(constructor).is_empty()
                }
                Reach::Closed => true,
            }
        };
        if !constructors.is_empty() && constructors.iter().all(is_fixed) {
            return Reach::Closed;
        }
        let setting = setting.map(|setting| Inputs::field(setting.name)).unwrap_or_default();
        self.reach_from(&|id| self.callers.is_api(id), (id, inputs), setting)
    }

    /// Whether the tests call a method that has some inputs of another, or hands them on as they are.
    pub fn is_up_to_tests(&self, id: MethodId, inputs: Inputs) -> bool {
        let callers = self.callers;
        let is_start = |id| callers.is_called_by_tests(id) || (callers.is_api(id) && !callers.is_fed(id));
        matches!(self.reach_from(&is_start, (id, inputs), Inputs::default()), Reach::Steered(_))
    }

    fn reach_from(
        &self,
        is_start: &dyn Fn(MethodId) -> bool,
        goal: (MethodId, Inputs),
        setting: Inputs,
    ) -> Reach {
        let mut level = vec![goal];
        let mut is_open = false;
        for calls in 0..=MOST_CALLS {
            if level.iter().any(|&(id, _)| is_start(id)) {
                return Reach::Steered(calls);
            }
            let mut next = Vec::new();
            for (id, inputs) in level.into_iter().take(MOST_CALLERS) {
                is_open |= self.add_sources((id, inputs), setting, &mut next);
            }
            level = next;
        }
        if is_open || !level.is_empty() { Reach::Indirect } else { Reach::Closed }
    }

    /// Whether a method is not public, and each call of it follows a condition of some shape on the same arguments.
    pub fn is_asked_by_callers(&self, id: MethodId, inputs: Inputs, shape: Option<u64>) -> bool {
        let Some(callee) = self.callers.member(id) else { return false };
        if shape.is_none()
            || !inputs.has_parameter()
            || (callee.is(access::PUBLIC) && self.callers.is_api(id))
        {
            return false;
        }
        let has_asked = |influence: &Influence, call: Label| {
            let Some(given) = influence.given_for(inputs, call) else { return true };
            influence.guards(call).ones().any(|guard| {
                influence.deciding([guard]).meets(given.inputs)
                    && influence.shape_at(&influence.asked_at(influence.flow.decisions.raw[guard].at))
                        == shape
            })
        };
        let callers = self.callers.running_callers_of(id);
        !callers.is_empty()
            && callers.iter().all(|&caller| {
                self.influence(caller).is_some_and(|influence| {
                    let calls = influence.calls_of(callee);
                    !calls.is_empty() && calls.into_iter().all(|call| has_asked(&influence, call))
                })
            })
    }

    /// The entry that never ran and gives a parameter another value, where all calls that have run give a constant.
    pub fn caller_with_new_value(&self, id: MethodId, slot: u16) -> Option<MethodId> {
        let callee = self.callers.member(id)?;
        let constants_of = |&caller: &MethodId| {
            let Some(influence) = self.influence(caller) else { return vec![None] };
            let constant = |call| match influence.operands(call).get(usize::from(slot))?[..] {
                [only] => influence.flow.method.instructions()[only].small_int(),
                _ => None,
            };
            let lines =
                self.callers.report_of(caller).filter(|report| report.has_run).map(|report| &report.lines);
            let counts = |&call: &Label| {
                let line = lines.and_then(|lines| lines.get(&influence.flow.method.lines[call]));
                line.is_none_or(|line| line.status != Status::Missed)
            };
            influence.calls_of(callee).into_iter().filter(counts).map(constant).collect()
        };
        let tested = Vec::from_iter(self.callers.running_callers_of(id).iter().flat_map(constants_of));
        let has_new = |caller: &&MethodId| constants_of(caller).iter().any(|value| !tested.contains(value));
        self.callers.unrun_callers_of(id).iter().find(has_new).copied().filter(|_| !tested.contains(&None))
    }

    /// Adds the callers that hand their own inputs on for those of a method, and have not tested the arguments among
    /// them. Tells whether any other may still give what is needed.
    fn add_sources(
        &self,
        (id, inputs): (MethodId, Inputs),
        setting: Inputs,
        sources: &mut Vec<(MethodId, Inputs)>,
    ) -> bool {
        let Some(callee) = self.callers.member(id) else { return true };
        let mut has_call = false;
        let mut is_open = self.callers.has_more_callers(id);
        for &caller in self.callers.running_callers_of(id).iter().filter(|&&caller| caller != id) {
            let Some(influence) = self.influence(caller) else { return true };
            for call in influence.calls_of(callee) {
                has_call = true;
                let Some(given) = influence.given_for(inputs, call) else { continue };
                let tested = influence.tested_before(call, Question::Other);
                if tested.shares_property(setting) {
                    continue;
                }
                if given.is_derived || !given.inputs.is_open() || tested.meets(given.inputs.parameters()) {
                    is_open = true;
                } else if !sources.contains(&(caller, given.inputs)) {
                    sources.push((caller, given.inputs));
                }
            }
        }
        is_open || !has_call
    }
}

impl Influence<'_> {
    fn calls_of(&self, callee: &Member) -> Vec<Label> {
        let method = &self.flow.method;
        let is_call = |&at: &Label| {
            let named = method.member_at(at);
            named.is_some_and(|named| (named.name, named.descriptor) == (callee.name, callee.descriptor))
        };
        method.labels().filter(is_call).collect()
    }
}
