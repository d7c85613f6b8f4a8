//! What a method has done to its arguments before it tests them or passes them on.

use ducat_classfile::opcode::*;
use ducat_classfile::{Label, descriptor};

use super::influence::{Influence, Inputs};

/// How the names of methods start that throw unless their arguments are in order.
const CHECKS: [&str; 8] = ["assert", "check", "ensure", "isTrue", "not", "require", "valid", "verify"];

/// What a condition asks of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Question {
    IsNull,
    Other,
}

impl Influence<'_> {
    /// What the most demanding of some decisions asks.
    pub fn question(&self, decisions: impl IntoIterator<Item = Label>) -> Question {
        let is_null_test = |at| matches!(self.opcode(at), IFNULL | IFNONNULL);
        if decisions.into_iter().any(is_null_test) { Question::IsNull } else { Question::Other }
    }

    /// The parameters for which calls on every way to an instruction may have settled a question, by throwing.
    pub fn checked_before(&self, end: Label, question: Question) -> Inputs {
        let mut checked = Inputs::default();
        for at in (0..end).filter(|&at| self.guards(at).is_subset(self.guards(end))) {
            let Some(callee) = self.flow.method.member_at(at).filter(|member| member.is_method()) else {
                continue;
            };
            let is_about_null = callee.name.windows(4).any(|word| word == b"Null");
            let is_check = CHECKS.iter().any(|start| callee.name.starts_with(start.as_bytes()));
            let operands = self.operands(at);
            if is_check && (question == Question::IsNull || !is_about_null) {
                checked |= self.slice(&Vec::from_iter(operands.iter().flatten().copied()), None).inputs;
            } else if question == Question::IsNull && self.opcode(at) != INVOKESTATIC {
                let receivers =
                    operands.first().into_iter().flatten().filter(|&&load| self.feeders(load).is_empty());
                checked |= self.slice(&Vec::from_iter(receivers.copied()), None).inputs;
            }
        }
        checked.parameters()
    }

    /// What a call's operands depend on, for those that give the callee some of its inputs. `None` if a test cannot
    /// choose one of them freely, since it is a constant, a new object or what some other call has made.
    pub fn passed_for(&self, of_callee: Inputs, call: Label) -> Option<Inputs> {
        let mut passed = Inputs::default();
        let is_static = matches!(self.opcode(call), INVOKESTATIC | INVOKEDYNAMIC);
        for (slot, producers) in self.operands(call).iter().enumerate() {
            let is_receiver = slot == 0 && !is_static;
            if of_callee.meets(if is_receiver { Inputs::FIELDS } else { Inputs::parameter(slot) }) {
                let slice = self.slice(producers, Some(call));
                let given = self.inputs_of(&slice, call);
                if given == Inputs::default() || slice.is_derived {
                    return None;
                }
                passed |= if is_receiver && given == Inputs::FIELDS { of_callee.fields() } else { given };
            }
        }
        Some(passed)
    }

    /// Whether a call takes a parameter of this method for one of another type. The callee's tests of its type may
    /// then have a fixed outcome.
    pub fn widens_parameter(&self, passed: Inputs, call: Label) -> bool {
        let method = &self.flow.method;
        let taken = method
            .member_at(call)
            .map(|callee| descriptor::parameters(callee.descriptor))
            .unwrap_or_default();
        let mut slot = usize::from(!method.member.is(ducat_classfile::access::STATIC));
        descriptor::parameters(method.member.descriptor).into_iter().any(|own| {
            let is_passed = passed.meets(Inputs::parameter(slot));
            slot += usize::from(descriptor::slots(own));
            is_passed && own.starts_with(b"L") && !taken.contains(&own)
        })
    }
}
