//! What a method has done to its arguments before it tests them or passes them on.

use ducat_classfile::opcode::*;
use ducat_classfile::{Label, descriptor};

use super::influence::Influence;
use super::inputs::Inputs;

/// How the names of methods start that throw unless their arguments are in order.
const CHECKS: [&str; 8] = ["assert", "check", "ensure", "isTrue", "not", "require", "valid", "verify"];

/// What a condition asks of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Question {
    IsNull,
    Other,
}

/// What a caller gives for some inputs of its callee.
pub(super) struct Given {
    pub inputs: Inputs,
    /// Whether an operand is a new object, or what some other call has made.
    pub is_derived: bool,
}

pub(super) fn is_check(name: &[u8]) -> bool {
    CHECKS.iter().any(|start| name.starts_with(start.as_bytes()))
}

impl Influence<'_> {
    /// What the most demanding of some decisions asks.
    pub fn question(&self, decisions: impl IntoIterator<Item = Label>) -> Question {
        let is_null_test = |at| matches!(self.opcode(at), IFNULL | IFNONNULL);
        if decisions.into_iter().any(is_null_test) { Question::IsNull } else { Question::Other }
    }

    /// The inputs that conditions and checks have looked at on the way to an instruction. That a value exists, or that a
    /// loop has got to it, says nothing of what it holds.
    pub fn tested_before(&self, at: Label, question: Question) -> Inputs {
        let flow = &self.flow;
        let earlier = self.guards(at).ones().filter(|&guard| {
            let asks_for_kind = self.asks_for_kind(flow.decisions.raw[guard].at) && !self.asks_for_kind(at);
            !asks_for_kind && !self.is_loop_test(guard)
        });
        self.deciding(earlier) | self.checked_before(at, question)
    }

    /// The parameters for which calls on every way to an instruction may have settled a question, by throwing.
    pub fn checked_before(&self, end: Label, question: Question) -> Inputs {
        let mut checked = Inputs::default();
        for at in (0..end).filter(|&at| self.guards(at).is_subset(self.guards(end))) {
            let Some(callee) = self.flow.method.member_at(at).filter(|member| member.is_method()) else {
                continue;
            };
            let is_about_null = callee.name.windows(4).any(|word| word == b"Null");
            let operands = self.operands(at);
            if is_check(callee.name) && (question == Question::IsNull || !is_about_null) {
                checked |= self.slice(&Vec::from_iter(operands.iter().flatten().copied()), None).inputs;
            } else if question == Question::IsNull && self.opcode(at) != INVOKESTATIC {
                let receivers =
                    operands.first().into_iter().flatten().filter(|&&load| self.feeders(load).is_empty());
                checked |= self.slice(&Vec::from_iter(receivers.copied()), None).inputs;
            }
        }
        checked.parameters()
    }

    /// What a call's operands depend on, for those that give the callee some of its inputs. `None` if one is fixed.
    pub fn given_for(&self, of_callee: Inputs, call: Label) -> Option<Given> {
        let mut passed = Given { inputs: Inputs::default(), is_derived: false };
        let is_static = matches!(self.opcode(call), INVOKESTATIC | INVOKEDYNAMIC);
        for (slot, producers) in self.operands(call).iter().enumerate() {
            let is_receiver = slot == 0 && !is_static;
            if of_callee.meets(if is_receiver { Inputs::FIELDS } else { Inputs::parameter(slot) }) {
                let slice = self.slice(producers, Some(call));
                let given = self.inputs_of(&slice, call);
                if given == Inputs::default() {
                    return None;
                }
                passed.is_derived |= slice.is_derived;
                passed.inputs |=
                    if is_receiver && given == Inputs::FIELDS { of_callee.fields() } else { given };
            }
        }
        Some(passed)
    }

    /// The [given](Self::given_for) inputs, if a test can choose the operands freely.
    pub fn passed_for(&self, of_callee: Inputs, call: Label) -> Option<Inputs> {
        self.given_for(of_callee, call).filter(|given| !given.is_derived).map(|given| given.inputs)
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

    /// Whether a decision is about `null`, a type or an identity.
    fn asks_for_kind(&self, at: Label) -> bool {
        matches!(self.opcode(at), IF_ACMPEQ | IF_ACMPNE) || self.asks_for_type_or_null(at)
    }

    pub fn asks_for_type_or_null(&self, at: Label) -> bool {
        matches!(self.opcode(at), IFNULL | IFNONNULL)
            || self.feeders(at).iter().any(|&feeder| self.opcode(feeder) == INSTANCEOF)
    }

    /// The instructions that make what another takes, past all copies. A load among them is that of a parameter.
    pub fn makers(&self, taker: Label) -> Vec<Label> {
        let mut seen = vec![taker];
        let mut makers = Vec::new();
        let mut unvisited = self.feeders(taker).to_vec();
        while let Some(at) = unvisited.pop() {
            if seen.contains(&at) {
                continue;
            }
            seen.push(at);
            let given = match self.opcode(at) {
                ILOAD..=ALOAD => self.feeders(at).to_vec(),
                ISTORE..=ASTORE | CHECKCAST => self.operands(at).iter().flatten().copied().collect(),
                _ => Vec::new(),
            };
            if given.is_empty() {
                makers.push(at);
            }
            unvisited.extend(given);
        }
        makers
    }
}
