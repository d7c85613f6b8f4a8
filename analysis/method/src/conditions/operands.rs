//! Runs one block on a stack of expressions, to find what its jump tests.

use ducat_classfile::opcode::*;
use ducat_classfile::stack::{Effect, OperandStack};
use ducat_classfile::{Label, MemberRef, descriptor, display};

use super::literals::Literal;
use super::terms::{Binding, Term};
use crate::Flow;
use crate::source_names::name_of_callee;

/// The position in [`Terms::terms`] of what earlier blocks have left on the stack.
const UNKNOWN: usize = 0;

struct Terms<'f, 'a> {
    flow: &'f Flow<'a>,
    source_line: &'f str,
    terms: Vec<Term<'a>>,
    /// For each slot, a position in `terms`.
    stack: OperandStack<usize>,
}

/// The one or two values that a jump or a switch tests.
pub(super) fn tested_terms<'a>(flow: &Flow<'a>, jump: Label, source_line: &str) -> Vec<Term<'a>> {
    let instructions = flow.method.instructions();
    let start = flow.graph.block_at(jump).labels.start;
    let mut terms = Terms { flow, source_line, terms: vec![Term::unknown()], stack: OperandStack::default() };
    let has_comparison = jump > start && matches!(instructions[jump - 1].opcode, LCMP..=DCMPG);
    let test = jump - usize::from(has_comparison);
    for at in start..test {
        terms.step(at);
    }
    let slots = flow.method.source_effect(test).map_or(1, Effect::needs).max(1);
    let operands = terms.stack.operands_or(slots, UNKNOWN);
    operands.iter().step_by(slots.div_ceil(2)).map(|&term| terms.terms[term].clone()).collect()
}

pub(super) fn simple_name(class: &[u8]) -> String {
    display(class.rsplit(|byte| b"/$".contains(byte)).next().unwrap_or_default()).into()
}

impl<'a> Terms<'_, 'a> {
    fn step(&mut self, at: Label) {
        let Ok(effect) = self.flow.method.source_effect(at) else {
            self.stack = OperandStack::default();
            return;
        };
        let operands = self.stack.operands_or(effect.needs(), UNKNOWN).to_vec();
        if let Effect::Compute { .. } = effect {
            let slots: Vec<_> = operands.iter().map(|&term| &self.terms[term]).collect();
            let result = self.result(at, &slots).unwrap_or_else(Term::unknown);
            self.terms.push(result);
        }
        self.stack.apply(effect, self.terms.len() - 1);
        if self.flow.method.instructions()[at].is_store()
            && let Some(&stored) = operands.first()
        {
            self.name_assigned(at, stored);
        }
    }

    /// In `(line = next()) != null`, a copy of the stored value stays on the stack.
    fn name_assigned(&mut self, store: Label, stored: usize) {
        if self.stack.contains(&stored)
            && let Some(name) = self.flow.method.name_stored(store)
        {
            let term = &self.terms[stored];
            let text = format!("{} = {}", display(name), term.text);
            self.terms[stored] = Term::made_of(text, Binding::Assignment, &[term]).typed(term.descriptor);
        }
    }

    /// `slots` has a long or a double twice.
    fn result(&self, at: Label, slots: &[&Term<'a>]) -> Option<Term<'a>> {
        let method = &self.flow.method;
        let instruction = method.source_instruction(at)?;
        let first = slots.first().copied();
        let member = || method.class.file.pool.member(instruction.constant_index()?).ok();
        let binary = |operator, binding| Some(Term::binary(first?, operator, binding, slots.last()?));
        let nth = |base: u8, width: u8| usize::from((instruction.opcode - base) / width);
        match instruction.opcode {
            ACONST_NULL => Some(Term::word("null")),
            _ if let Some(value) = instruction.small_int() => Some(self.named(Literal::Whole(value.into()))),
            LCONST_0 | LCONST_1 => Some(Term::whole(nth(LCONST_0, 1) as i64)),
            FCONST_0..=DCONST_1 => Some(Term::literal(Literal::Real((nth(FCONST_0, 1) % 3) as f64))),
            LDC | LDC2_W => match Literal::of(method.class, instruction.constant_index()?) {
                Some(literal) => Some(self.named(literal)),
                None => Some(Term::word(&(simple_name(method.class_at(at)?) + ".class"))),
            },
            ILOAD..=ALOAD if instruction.slot() == method.this_slot() => Some(Term::word("this")),
            ILOAD..=ALOAD => {
                let variable = method.variable_at(instruction.slot()?, at)?;
                Some(Term::word(&display(variable.name)).typed(variable.descriptor))
            }
            IALOAD..=SALOAD => {
                let element = first?.descriptor.strip_prefix(b"[").unwrap_or_default();
                let text = format!("{}[{}]", first?.within(Binding::Prefix), slots[1].text);
                Some(Term::made_of(text, Binding::Whole, slots).typed(element))
            }
            IADD..=DSUB => binary(["+", "-"][nth(IADD, 4)], Binding::Sum),
            IMUL..=DREM => binary(["*", "/", "%"][nth(IMUL, 4)], Binding::Product),
            ISHL..=LUSHR => binary(["<<", ">>", ">>>"][nth(ISHL, 2)], Binding::Shift),
            IAND..=LXOR => {
                Some(binary(["&", "|", "^"][nth(IAND, 2)], Binding::Bits)?.typed(first?.descriptor))
            }
            INEG..=DNEG => {
                Some(Term::made_of(format!("-{}", first?.within(Binding::Prefix)), Binding::Prefix, slots))
            }
            I2L..=I2S | CHECKCAST => first.cloned(),
            ARRAYLENGTH => Some(Term::made_of(first?.member("length"), Binding::Whole, slots)),
            INSTANCEOF => {
                let class = Term::word(&simple_name(method.class_at(at)?));
                Some(Term::binary(first?, "instanceof", Binding::Comparison, &class).typed(b"Z"))
            }
            GETSTATIC | GETFIELD => self.field(member()?, first),
            INVOKEVIRTUAL..=INVOKEINTERFACE => self.call(instruction.opcode, member()?, slots),
            _ => None,
        }
    }

    /// The compiler has put its value in the place of a constant that the line may name.
    fn named(&self, literal: Literal) -> Term<'a> {
        let class = self.flow.method.class;
        let words = || self.source_line.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let constant = class.file.fields.iter().find(|field| {
            let value = field
                .attribute("ConstantValue")
                .and_then(|data| Some(u16::from_be_bytes(data.try_into().ok()?)));
            words().any(|word| word.as_bytes() == field.name)
                && value.and_then(|index| Literal::of(class, index)).as_ref() == Some(&literal)
        });
        constant.map_or_else(|| Term::literal(literal), |field| Term::word(&display(field.name)))
    }

    fn of_class(&self, member: MemberRef) -> String {
        let is_own = member.owner == self.flow.method.class.file.name;
        let name = name_of_callee(self.flow.method.class.language, member.name);
        if is_own { name } else { format!("{}.{name}", simple_name(member.owner)) }
    }

    fn field(&self, field: MemberRef<'a>, owner: Option<&Term<'a>>) -> Option<Term<'a>> {
        let name = display(field.name);
        let term = match owner {
            _ if name.starts_with("this$") => Term::word("this"),
            _ if let Some(captured) = name.strip_prefix("val$") => Term::word(captured),
            _ if name.starts_with('$') => return None,
            Some(owner) => Term::made_of(owner.member(&name), Binding::Whole, &[owner]),
            None => Term::word(&self.of_class(field)),
        };
        Some(term.typed(field.descriptor))
    }

    fn call(&self, opcode: u8, callee: MemberRef<'a>, slots: &[&Term<'a>]) -> Option<Term<'a>> {
        let is_static = opcode == INVOKESTATIC;
        let mut arguments = Vec::new();
        let mut slot = usize::from(!is_static);
        let result = descriptor::visit_parameters(callee.descriptor, |parameter| {
            arguments.extend(slots.get(slot).map(|term| term.like(&Term::word("").typed(parameter))));
            slot += usize::from(descriptor::slots(parameter));
        });
        let name = name_of_callee(self.flow.method.class.language, callee.name);
        let result = result.ok()?;
        let is_boxing = callee.owner.starts_with(b"java/lang/") && callee.owner != b"java/lang/String";
        if is_boxing && (name == "valueOf" || name.ends_with("Value")) && slot == slots.len().min(2) {
            return Some((*slots.first()?).clone().typed(result));
        }
        let name = if is_static { self.of_class(callee) } else { slots.first()?.member(&name) };
        let texts: Vec<_> = arguments.iter().map(|argument| argument.text.as_str()).collect();
        let text = format!("{name}({})", texts.join(", "));
        let receiver = if is_static { None } else { slots.first().copied() };
        let literals = arguments.iter().chain(receiver).filter(|term| term.is_literal);
        let literals = literals.flat_map(|term| term.literals.clone()).collect();
        let is_hidden = [&b"ordinal"[..], b"hashCode"].contains(&callee.name) && slots.len() == 1;
        let is_switched =
            is_hidden && self.source_line.contains("switch") || callee.name.starts_with(b"access$");
        let term = if is_switched { Term::unknown() } else { Term::made_of(text, Binding::Whole, slots) };
        Some(Term { literals, ..term.typed(result) })
    }
}
