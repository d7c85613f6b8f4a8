//! Estimates what a test is worth for a method that never ran, by its logic and by who can call it.

use ducat_classfile::opcode::*;
use ducat_classfile::{Code, Instruction, MemberRef, access};

use super::callers::{Callers, MethodId};
use super::shape::shape_of;
use super::signal::{Doubt, Signal};
use crate::{ClassReport, Criterion, MethodReport};

/// A method with no decision, no arithmetic and at most so many calls and lines is trivial.
const MOST_TRIVIAL_CALLS: usize = 3;
const MOST_TRIVIAL_LINES: usize = 3;
/// The same for a method whose only decision is that of a loop over elements.
const MOST_LOOP_CALLS: usize = 4;
const MOST_LOOP_LINES: usize = 5;
/// A method with more decisions does more than guard, even if all of them are about `null`.
const MOST_GUARDS: usize = 2;

pub(super) fn signals(class: &ClassReport, method: &MethodReport, callers: &Callers) -> Vec<Signal> {
    let id = (class.id, method.index);
    let code = code_of(id, callers);
    let null_tests = code.iter().filter(|instruction| matches!(instruction.opcode, IFNULL | IFNONNULL));
    let all_decisions = (method.totals[Criterion::Branch].total as usize).div_ceil(2);
    let decisions =
        all_decisions.saturating_sub(null_tests.count()).max(usize::from(all_decisions > MOST_GUARDS));
    let mut signals = vec![
        Signal::NeverRan { decisions },
        Signal::Size(method.lines.len()),
        access_to(class, method, callers),
    ];
    if callers.endpoint(id).is_some() && callers.calls_project(id) {
        signals.push(Signal::Endpoint);
        return signals;
    }
    let computes = code.iter().any(|instruction| matches!(instruction.opcode, IADD..=IINC));
    let is_short =
        method.lines.len() <= MOST_TRIVIAL_LINES || matches!(method.name.as_str(), "<init>" | "main");
    let calls = callers.callees(id).iter().filter(|callee| !is_plumbing(callee)).count();
    if decisions == 0 && !computes && is_short && calls <= MOST_TRIVIAL_CALLS {
        signals.push(Signal::Trivial);
    }
    let is_iteration = |callee: &&MemberRef| matches!(callee.name, b"iterator" | b"hasNext" | b"next");
    let iterations = callers.callees(id).iter().filter(is_iteration).count();
    let is_only_loop = all_decisions == 1 && iterations == 3 && !computes;
    if is_only_loop && calls <= iterations + MOST_LOOP_CALLS && method.lines.len() <= MOST_LOOP_LINES {
        signals.push(Signal::PlainLoop);
    } else if !is_short && has_running_copy(id, &code, callers) {
        signals.push(Signal::Copy);
    }
    signals
}

fn has_running_copy(id: MethodId, code: &[Instruction], callers: &Callers) -> bool {
    let shape = |id: MethodId, code: &[Instruction]| shape_of(&callers.classes.get(&id.0)?.file, code);
    let own = shape(id, code);
    own.is_some()
        && callers.running_namesakes_of(id).any(|other| shape(other, &code_of(other, callers)) == own)
}

fn access_to(class: &ClassReport, method: &MethodReport, callers: &Callers) -> Signal {
    let id = (class.id, method.index);
    let is_lambda = method.jvm_name.contains("lambda") || method.jvm_name.contains("$anonfun");
    let is_static = callers.member(id).is_some_and(|member| member.is(access::STATIC));
    if callers.is_entry(id) {
        Signal::access(callers, id)
    } else if !callers.is_reachable(id) {
        Signal::Unreachable
    } else if is_lambda && callers.is_named_in_run(id) {
        Signal::Doubt(Doubt::Callers)
    } else if callers.is_exposed(id) && class.has_run && !is_static && callers.may_override(id) {
        Signal::Inherited
    } else {
        Signal::Behind
    }
}

fn code_of(id: MethodId, callers: &Callers) -> Vec<Instruction> {
    let code = callers.member(id).and_then(|member| Code::of(&callers.classes[&id.0].file, member).ok()?);
    code.map_or(Vec::new(), |code| code.instructions)
}

/// Whether a call only checks for `null` or joins strings.
fn is_plumbing(callee: &MemberRef) -> bool {
    let owners: [&[u8]; 3] = [b"kotlin/jvm/internal/", b"java/lang/StringBuilder", b"java/lang/invoke/"];
    owners.iter().any(|owner| callee.owner.starts_with(owner))
}
