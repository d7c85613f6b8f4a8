//! Summarises a method from its code and the summaries of what it calls.

use ducat_classfile::interpreter::{Domain, Locals, interpret};
use ducat_classfile::opcode::{ARETURN, PUTFIELD};
use ducat_classfile::{Code, Label, Member, access, descriptor};

use super::caches::fills_cache;
use super::contracts::is_stateless_class;
use super::sets::{Fields, Parameters};
use super::summary::{Aliasing, Summary};
use super::transfer::{Call, Transfer, unless_stateless};
use crate::loader::DeclaredMethod;

#[derive(Default)]
pub(super) struct BodyEffects {
    pub summary: Summary,
    /// Each instruction that was the first to change some parameters, with those.
    pub first_changes: Vec<(Label, Parameters)>,
    /// A write that was taken for the filling of a cache.
    pub cache_write: Option<Label>,
}

impl BodyEffects {
    pub fn of<'a>(
        method: DeclaredMethod<'a>,
        code: &Code<'a>,
        summary_of: &mut dyn FnMut(Call<'a>) -> Summary,
    ) -> Self {
        let class = &method.class.file;
        let transfer = Transfer::of(class);
        let mut summariser = Summariser { method, code, transfer, summary_of, effects: Self::default() };
        interpret(code, &class.pool, parameters_of(method.member), &mut summariser);
        let mut effects = summariser.effects;
        if !method.member.is(access::STATIC) && is_stateless_class(class.name) {
            effects.summary.writes = effects.summary.writes - Parameters::RECEIVER;
            effects.summary.writes_inside = effects.summary.writes_inside - Parameters::RECEIVER;
        }
        effects
    }
}

fn parameters_of(method: &Member) -> Locals<Aliasing> {
    let mut locals = Vec::new();
    if !method.is(access::STATIC) {
        locals.push(Aliasing::parameter(0));
    }
    let mut position = locals.len();
    // The JVM refuses a malformed descriptor, so what follows from one does not matter.
    let _ = descriptor::visit_parameters(method.descriptor, |parameter| {
        let value = unless_stateless(parameter, Aliasing::parameter(position));
        locals.extend(std::iter::repeat_n(value, descriptor::slots(parameter).into()));
        position += 1;
    });
    locals.into_iter().collect()
}

struct Summariser<'s, 'a> {
    method: DeclaredMethod<'a>,
    code: &'s Code<'a>,
    transfer: Transfer<'a>,
    summary_of: &'s mut dyn FnMut(Call<'a>) -> Summary,
    effects: BodyEffects,
}

impl Summariser<'_, '_> {
    fn add_result(&mut self, value: Aliasing) {
        let summary = &mut self.effects.summary;
        summary.result = summary.result.join(value);
    }

    /// Notes that `object` now holds some parameters in some fields. That matters if it is the one under construction.
    fn add_held(&mut self, object: Aliasing, held: Parameters, fields: Fields) {
        if self.method.member.name == b"<init>" && object.is.overlaps(Parameters::RECEIVER) {
            self.add_result(Aliasing::holder_of(held - Parameters::RECEIVER, fields));
        }
    }
}

impl Domain for Summariser<'_, '_> {
    type Value = Aliasing;

    fn join(&mut self, one: Aliasing, other: Aliasing) -> Aliasing {
        one.join(other)
    }

    fn step(&mut self, at: Label, operands: &[Aliasing], rest: &mut [Aliasing]) -> Aliasing {
        if operands.iter().all(|operand| operand.is_none()) {
            return Aliasing::NONE;
        }
        let instruction = &self.code.instructions[at];
        let first = operands[0];
        if instruction.opcode == ARETURN {
            self.add_result(first);
        } else if instruction.opcode == PUTFIELD {
            if first == Aliasing::parameter(0) && fills_cache(self.method, self.code, at) {
                self.effects.cache_write = Some(at);
                return Aliasing::NONE;
            }
            if let Some(field) = self.transfer.member(instruction) {
                self.add_held(first, operands[1].parameters(), Fields::named(field.name));
            }
        }

        let changed_before = self.effects.summary.changes();
        let result = self.transfer.apply(instruction, operands, &mut self.effects.summary, self.summary_of);
        let newly_changed = self.effects.summary.changes() - changed_before;
        if !newly_changed.is_empty() {
            self.effects.first_changes.push((at, newly_changed));
        }

        if self.transfer.calls_constructor(instruction) {
            self.add_held(first, result.holds, result.held_in);
            // The object that `new` made is below the copy that its constructor takes.
            if first.is_none()
                && let Some(created) = rest.last_mut()
            {
                *created = created.join(result);
            }
        }
        result
    }
}
