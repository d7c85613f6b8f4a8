//! Finds what can stop a test although no condition of a gap's own method shows it: a check that throws first, or an
//! exit from the JVM.

use ducat_classfile::opcode::*;
use ducat_classfile::{Constant, MemberRef, display};

use super::Order;
use super::callers::{Callers, MethodId};

/// How many calls deep a check is sought.
const MOST_CALLS: usize = 2;

impl<'d> Callers<'d> {
    /// The order to get past the first check of a method. Only one without arguments counts, since it rests on what a
    /// test does not pass, such as the thread or the state of the object.
    pub fn order_to_pass_check(&self, id: MethodId) -> Option<Order> {
        let (line, check) = self.first_check(id, MOST_CALLS)?;
        let name = &self.report_of(check)?.name;
        let message = self.message_of(check).map(|message| format!(" \"{message}\"")).unwrap_or_default();
        Some(Order { line, text: format!("keep {name}() from throwing{message} at {line}") })
    }

    /// A check that a method gets to before it decides anything, with the line of its own call that leads there.
    fn first_check(&self, id: MethodId, calls: usize) -> Option<(u16, MethodId)> {
        let (code, pool) = (self.code(id)?, &self.classes[&id.0].file.pool);
        let mut start =
            code.instructions.iter().take_while(|instruction| !instruction.ends_block()).enumerate();
        let (at, check) = start.find_map(|(at, instruction)| {
            let callee = pool.member_of(instruction).filter(|callee| callee.is_method())?;
            let target = self.only_target(callee)?;
            if self.is_check(target) {
                return Some((at, target));
            }
            Some((at, self.first_check(target, calls.checked_sub(1).filter(|&rest| rest > 0)?)?.1))
        })?;
        Some((code.lines()[at], check)).filter(|&(line, _)| line != 0)
    }

    /// Past Kotlin's default arguments.
    fn only_target(&self, callee: MemberRef<'d>) -> Option<MethodId> {
        let [target] = self.targets(callee)[..] else { return None };
        if !self.report_of(target)?.is_for_defaults {
            return Some(target);
        }
        let [function] = self.targets(*self.callees(target).last()?)[..] else { return None };
        Some(function)
    }

    /// Whether a method takes and gives nothing, writes no field, and throws an exception of its own or returns.
    fn is_check(&self, id: MethodId) -> bool {
        self.member(id).is_some_and(|method| method.descriptor == b"()V" && method.name != b"<init>")
            && self.code(id).is_some_and(|code| {
                let has = |opcode| code.instructions.iter().any(|instruction| instruction.opcode == opcode);
                has(ATHROW) && has(RETURN) && !has(PUTFIELD) && !has(PUTSTATIC) && code.handlers.is_empty()
            })
    }

    /// The message of a check's first exception, if that is a plain text.
    fn message_of(&self, check: MethodId) -> Option<String> {
        let (code, pool) = (self.code(check)?, &self.classes[&check.0].file.pool);
        let end = code.instructions.iter().position(|instruction| instruction.opcode == ATHROW)?;
        let block = code.instructions[..end].iter().rev().take_while(|instruction| !instruction.ends_block());
        let mut texts = Vec::new();
        for instruction in block {
            if pool
                .member_of(instruction)
                .is_some_and(|member| !matches!(member.name, b"<init>" | b"toString"))
            {
                return None;
            }
            if let Some(Constant::String(text)) = instruction.constant_index().map(|index| pool.get(index)) {
                texts.push(display(pool.utf8(text).ok()?).into());
            }
        }
        texts.pop().filter(|_| texts.is_empty())
    }

    /// Whether some calls exit the JVM, themselves or in code that never ran.
    pub fn exits(&self, calls: &[MemberRef<'d>]) -> bool {
        let is_exit = |callee: &MemberRef| {
            matches!(callee.name, b"exit" | b"halt")
                && matches!(callee.owner.as_bytes(), b"java/lang/System" | b"java/lang/Runtime")
        };
        let unrun = calls.iter().flat_map(|&callee| self.unrun_targets(callee));
        calls.iter().any(is_exit)
            || unrun.chain(self.parts_behind(calls)).any(|id| self.callees(id).iter().any(is_exit))
    }
}
