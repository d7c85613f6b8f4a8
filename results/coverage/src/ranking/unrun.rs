//! Estimates what a test is worth for a method that never ran, by its logic and by who can call it. The logic of its
//! [parts](Callers::parts_behind) counts as its own.

use std::hash::BuildHasher;

use ducat_classfile::{MemberRef, access, host_of_lambda};
use ducat_data::ClassId;
use ducat_method::frameworks::is_bean;
use rustc_hash::FxBuildHasher;

use super::application::{declarations, has_library_supertype};
use super::callers::{Callers, MethodId};
use super::purpose::is_routine;
use super::signal::{Doubt, Signal};
use crate::{ClassReport, MethodReport};

/// Without logic, a method must put more calls together than these to be more than a convenience.
const MOST_TRIVIAL_CALLS: usize = 3;
/// An overload with more lines is more than a variant of another.
const MOST_OVERLOAD_LINES: usize = 8;
const MOST_SETTER_LINES: usize = 4;

pub(super) struct Unrun<'u, 'c> {
    callers: &'u Callers<'c>,
    id: MethodId,
    class: &'u ClassReport,
    method: &'u MethodReport,
    parts: Vec<MethodId>,
}

/// The [`Logic`](super::logic::Logic) of a method and its parts.
#[derive(Default)]
struct Whole<'c> {
    lines: usize,
    decisions: usize,
    computes: bool,
    calls: Vec<MemberRef<'c>>,
}

impl<'u, 'c> Unrun<'u, 'c> {
    pub fn of(class: &'u ClassReport, method: &'u MethodReport, callers: &'u Callers<'c>) -> Self {
        let id = (class.id, method.index);
        let mut parts = callers.parts_behind(callers.callees(id));
        parts.retain(|&part| part != id && !callers.member(part).is_some_and(is_routine));
        Self { callers, id, class, method, parts }
    }

    pub fn signals(&self) -> Vec<Signal> {
        let Self { callers, id, .. } = *self;
        let whole = self.whole();
        let mut signals = vec![Signal::NeverRan { decisions: whole.decisions }, Signal::Size(whole.lines)];
        signals.extend((!self.parts.is_empty()).then_some(Signal::WithParts));
        signals.extend(whole.computes.then_some(Signal::Computes));
        let access = self.access();
        signals.push(access);
        if callers.endpoint(id).is_some() && callers.calls_project(id) {
            signals.push(Signal::Endpoint);
        } else if self.is_thin(&whole) {
            signals.push(Signal::Trivial);
        } else if self.varies_tested_overload(&whole) {
            signals.push(Signal::Overload);
        } else if self.parts.is_empty() && callers.is_plain_loop(id) {
            signals.push(Signal::PlainLoop);
        } else if self.parts.is_empty() && callers.running_copies_of(id).next().is_some() {
            signals.push(Signal::Copy);
        } else if whole.lines < least_lines(&whole, access) {
            signals.push(Signal::Weak);
        }
        signals.extend(callers.exits(callers.callees(id)).then_some(Signal::Exits));
        signals
    }

    /// One of them is equal for the methods that one test would likely run, or that are copies: overloads, namesakes
    /// with the same calls, those of a class with the same operations, a method and what it calls in its class, those that have their logic in one helper, the
    /// implementations of one method if their classes are hidden or none of them has run, and all that is nested
    /// in a class that never ran.
    pub fn subjects(&self) -> Vec<u64> {
        let Self { callers, id, .. } = *self;
        let mut subjects = subjects_of_calls(callers, id, callers.callees(id));
        subjects.push(subject_of(id, self.method));
        let calls = Vec::from_iter(callers.callees(id).iter().map(|callee| callee.name));
        subjects.extend((!calls.is_empty()).then(|| FxBuildHasher.hash_one((&self.method.name, calls))));
        if self.parts.is_empty() && callers.endpoint(id).is_none() {
            let opcodes =
                callers.code(id).map(|code| Vec::from_iter(code.instructions.iter().map(|step| step.opcode)));
            subjects.push(FxBuildHasher.hash_one((id.0, opcodes)));
        }
        let decisions = |id| callers.logic(id).map_or(0, |logic| logic.decisions);
        let helpers = self.parts.iter().filter(|&&part| decisions(part) > decisions(id));
        subjects.extend(helpers.map(|part| FxBuildHasher.hash_one(part)));
        let file = &callers.classes[&id.0].file;
        if !self.class.has_run {
            subjects.extend(self.unrun_outermost_class().map(|class| FxBuildHasher.hash_one(class)));
        }
        let Some(member) = callers.member(id) else { return subjects };
        for (owner, _) in declarations(&callers.dispatch.classes, file, member).skip(1) {
            let declared = MemberRef { owner: owner.name, name: member.name, descriptor: member.descriptor };
            if !callers.is_entry(id) || !callers.unrun_targets(declared).is_empty() {
                subjects.push(FxBuildHasher.hash_one((owner.name, member.name, member.descriptor)));
            }
        }
        subjects
    }

    fn unrun_outermost_class(&self) -> Option<ClassId> {
        let callers = self.callers;
        let class = callers.dispatch.id_of(callers.classes[&self.id.0].file.name.outermost())?;
        let mut methods = 0..callers.classes[&class].file.methods.len();
        (!methods.any(|index| callers.has_run((class, index)))).then_some(class)
    }

    fn whole(&self) -> Whole<'c> {
        let callers = self.callers;
        let mut whole = Whole::default();
        let mut lines = Vec::new();
        for id in [self.id].into_iter().chain(self.parts.iter().copied()) {
            let Some((own, method)) = callers.logic(id).zip(callers.report_of(id)) else { continue };
            let pool = &callers.classes[&id.0].file.pool;
            whole.decisions += own.decisions;
            whole.computes |= own.computes;
            whole.calls.extend(own.calls.iter().filter_map(|&constant| pool.member(constant).ok()));
            lines.extend(method.lines.keys().map(|&line| (id.0, line)));
        }
        lines.sort_unstable();
        lines.dedup();
        Whole { lines: lines.len(), ..whole }
    }

    /// What it calls of the project has a test, or is a gap of its own. Only a bean's job is to put such calls together.
    fn is_thin(&self, whole: &Whole) -> bool {
        let callers = self.callers;
        let is_bean = is_bean(&callers.classes[&self.id.0].file, |_| None) && self.method.name != "<init>";
        let is_work = |callee: &&MemberRef| {
            callee.name != b"<init>" && (is_bean || callers.dispatch.id_of(callee.owner).is_none())
        };
        // A getter or a predicate of one line, such as `return size == 0`.
        let descriptor = &self.method.descriptor;
        let is_query = whole.lines == 1
            && self.parts.is_empty()
            && (descriptor.starts_with("()") || descriptor.ends_with(")Z"));
        // It may ask whether the value is new.
        let is_setter = self.method.name.starts_with("set") && whole.lines <= MOST_SETTER_LINES;
        whole.decisions <= usize::from(is_query || is_setter)
            && !whole.computes
            && whole.calls.iter().filter(is_work).count() <= MOST_TRIVIAL_CALLS
    }

    /// Whether it is short, and calls an overload that has run or has next to no logic beside one.
    fn varies_tested_overload(&self, whole: &Whole<'c>) -> bool {
        let is_tested = |other: &MethodReport| other.has_run && other.name == self.method.name;
        let targets = whole.calls.iter().flat_map(|&callee| self.callers.targets(callee));
        let mut called = targets.filter(|id| id.0 == self.id.0).filter_map(|id| self.callers.report_of(id));
        // A constructor also has the lines of the fields' initialisers.
        (whole.lines <= MOST_OVERLOAD_LINES || self.method.name == "<init>")
            && !whole.computes
            && match whole.decisions {
                0 | 1 => self.class.methods.iter().any(is_tested),
                2 => called.any(is_tested),
                _ => false,
            }
    }

    /// Whether users can get an object of its class: the tests have made one and used it, or it has a public holder.
    fn has_object(&self) -> bool {
        let methods = || self.class.methods.iter().filter(|method| method.name != "<clinit>");
        let mut constructors = methods().filter(|method| method.name == "<init>").peekable();
        let is_used = methods().any(|method| method.has_run && method.name != "<init>");
        self.class.has_run
            && (constructors.peek().is_none() || constructors.any(|method| method.has_run))
            && (is_used || self.callers.holder_of(self.id).is_some())
    }

    /// Whether users can call it through a supertype, or a public method does. Further in, the code may keep objects of
    /// its class away from the call.
    fn is_near_users(&self) -> bool {
        let Self { callers, id, .. } = *self;
        has_library_supertype(&callers.dispatch.classes, &callers.classes[&id.0].file)
            || callers.declaring_supertype(id).is_some()
            || callers.public_caller_of(id).is_some()
    }

    fn access(&self) -> Signal {
        let Self { callers, id, .. } = *self;
        let is_static = callers.member(id).is_some_and(|member| member.is(access::STATIC));
        if callers.is_entry(id) && !callers.is_part(id) {
            Signal::access(callers, id)
        } else if !callers.is_reachable(id) {
            Signal::Unreachable
        } else if is_lambda(self.method) && callers.is_named_in_run(id) {
            Signal::Doubt(Doubt::Callers)
        } else if callers.is_exposed(id)
            && self.has_object()
            && !is_static
            && callers.may_override(id)
            && !callers.is_part(id)
        {
            if self.is_near_users() { Signal::Inherited } else { Signal::Doubt(Doubt::Dispatch) }
        } else {
            Signal::Behind
        }
    }
}

pub(super) fn is_lambda(method: &MethodReport) -> bool {
    host_of_lambda(&method.jvm_name).is_some()
}

/// The subjects of the methods that never ran, and that some calls in their own class lead to.
pub(super) fn subjects_of_calls<'c>(
    callers: &Callers<'c>,
    caller: MethodId,
    calls: &[MemberRef<'c>],
) -> Vec<u64> {
    let targets = calls.iter().flat_map(|&callee| callers.unrun_targets(callee));
    let beside = targets.filter(|&id| id.0 == caller.0 && !callers.is_inner(id));
    beside.filter_map(|id| Some(subject_of(id, callers.report_of(id)?))).collect()
}

fn subject_of((class, _): MethodId, method: &MethodReport) -> u64 {
    FxBuildHasher.hash_one((class, &method.name))
}

/// The less a method decides, and the less directly users call it, the longer it must be to be worth a test.
fn least_lines(whole: &Whole, access: Signal) -> usize {
    let for_logic = match (whole.decisions, whole.computes) {
        (0, false) => 6,
        (0, true) => 2,
        _ => 1,
    };
    for_logic + if matches!(access, Signal::Protected | Signal::Inherited) { 2 } else { 0 }
}
