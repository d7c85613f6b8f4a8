//! How much a method decides and computes, in the code that its author wrote.

use ducat_classfile::opcode::*;
use ducat_classfile::{Handler, Label, MemberRef};
use ducat_method::Flow;

use super::callers::{Callers, MethodId};
use crate::{Criterion, MethodReport};

/// A method with more decisions does more than guard, even if all of them look like guards.
const MOST_GUARDS: usize = 2;
/// The limits for a plain loop, apart from the calls that iterate.
const MOST_LOOP_CALLS: usize = 4;
const MOST_LOOP_LINES: usize = 5;

#[derive(Default)]
pub(super) struct Logic {
    /// Without those that only guard against `null` or reject an argument, and with a `catch` that does more than throw or give a default.
    pub decisions: usize,
    pub computes: bool,
    /// The line of the first such `catch`.
    pub handler: Option<u16>,
    /// The constants that name what it calls, other than to check for `null`, box a value or join strings.
    pub calls: Vec<u16>,
}

impl Logic {
    pub fn of(flow: &Flow, report: &MethodReport) -> Self {
        let method = &flow.method;
        let opcode = |at: Label| method.instructions()[at].opcode;
        let is_own = |at: Label| flow.is_written(at) && flow.is_own(at);
        let own = || method.labels().filter(|&at| is_own(at));
        let calls =
            || own().filter_map(|at| Some((at, method.member_at(at).filter(|member| member.is_method())?)));
        let rejections = method.labels().filter_map(|at| method.member_at(at));
        let rejections =
            rejections.filter(|callee| callee.owner == b"java/lang/IllegalArgumentException").count();
        let null_tests =
            flow.decisions.iter().filter(|test| matches!(opcode(test.at), IFNULL | IFNONNULL)).count();
        let all = (report.totals[Criterion::Branch].total as usize).div_ceil(2);
        let handles = |handler: &&Handler| {
            let block = flow.graph.block_at(handler.target);
            let mut labels = block.labels.clone();
            handler.catch_type != 0
                && labels.clone().any(is_own)
                && match opcode(block.last()) {
                    ATHROW => labels.any(|at| has_effect(flow, at)),
                    IRETURN..=RETURN => labels.any(|at| {
                        is_own(at) && (opcode(at) == PUTFIELD || method.instructions()[at].is_call())
                    }),
                    _ => true,
                }
        };
        let handler = method.code.handlers.iter().find(handles).map(|handler| method.lines[handler.target]);
        let work = calls().filter(|&(_, callee)| !is_plumbing(callee));
        Self {
            decisions: all.saturating_sub(rejections.max(null_tests)).max(usize::from(all > MOST_GUARDS))
                + usize::from(handler.is_some()),
            handler,
            computes: own().any(|at| matches!(opcode(at), IADD..=LXOR)),
            calls: work.filter_map(|(at, _)| method.instructions()[at].constant_index()).collect(),
        }
    }
}

impl Callers<'_> {
    /// Whether a method is short, and only hands each of some elements on.
    pub fn is_plain_loop(&self, id: MethodId) -> bool {
        let Some((logic, method)) = self.logic(id).zip(self.report_of(id)) else { return false };
        let callees = logic.calls.iter().filter_map(|&call| self.classes[&id.0].file.pool.member(call).ok());
        let iterations =
            callees.filter(|callee| matches!(callee.name, b"iterator" | b"hasNext" | b"next")).count();
        (logic.decisions, logic.computes) == (1, false)
            && iterations > 0
            && logic.calls.len() <= iterations + MOST_LOOP_CALLS
            && method.lines.len() <= MOST_LOOP_LINES
    }
}

fn has_effect(flow: &Flow, at: Label) -> bool {
    let is_command = |callee: MemberRef| callee.descriptor.ends_with(b")V") && callee.name != b"<init>";
    flow.method.instructions()[at].opcode == PUTFIELD || flow.method.member_at(at).is_some_and(is_command)
}

fn is_plumbing(callee: MemberRef) -> bool {
    callee.owner.starts_with(b"kotlin/jvm/internal/")
        || callee.owner == b"java/lang/StringBuilder"
        || (callee.owner.starts_with(b"java/")
            && matches!(callee.name, b"valueOf" | b"requireNonNull" | b"toString"))
}
