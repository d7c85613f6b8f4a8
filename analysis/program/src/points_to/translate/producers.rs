//! Finds what may have produced each operand of a method's instructions, looking through locals and copies.

use ducat_classfile::descriptor::{slots, visit_parameters};
use ducat_classfile::interpreter::{Domain, interpret};
use ducat_classfile::opcode::*;
use ducat_classfile::{ClassFile, Code, Label, Member, access};
use index_vec::define_index_type;
use smallvec::SmallVec;

use crate::interner::Interner;

/// What makes a reference.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Producer {
    /// By position, where 0 is the receiver's.
    Parameter(usize),
    Instruction(Label),
    /// The exception of the handler at this label.
    Caught(Label),
}

define_index_type! {
    /// A set of producers. The default is the empty one, which null and primitive values have.
    pub(super) struct ProducerSet = u32;
    DEFAULT = ProducerSet::from_raw_unchecked(0);
}

pub(super) struct Producers {
    /// Each is sorted.
    sets: Interner<ProducerSet, SmallVec<[Producer; 1]>>,
    /// For each instruction, one set for each slot that it takes. `None` if it cannot run.
    operands: Vec<Option<SmallVec<[ProducerSet; 4]>>>,
}

impl Producers {
    pub fn of<'a>(
        code: &Code<'a>,
        file: &ClassFile<'a>,
        method: &Member<'a>,
    ) -> ducat_classfile::Result<Self> {
        let mut producers = Self { sets: Interner::default(), operands: vec![None; code.instructions.len()] };
        let empty = producers.sets.intern(SmallVec::new());
        let mut locals = Vec::new();
        if !method.is(access::STATIC) {
            locals.push(producers.only(Producer::Parameter(0)));
        }
        let mut position = 0;
        visit_parameters(method.descriptor, |parameter| {
            position += 1;
            let value = if gives_reference(parameter) {
                producers.only(Producer::Parameter(position))
            } else {
                empty
            };
            locals.extend(std::iter::repeat_n(value, slots(parameter).into()));
        })?;
        let mut finder = Finder { code, file, producers };
        interpret(code, &file.pool, locals.into_iter().collect(), &mut finder);
        Ok(finder.producers)
    }

    pub fn is_reached(&self, at: Label) -> bool {
        self.operands[at].is_some()
    }

    /// The producers of an instruction's operand. Slot 0 is the lowest on the stack.
    pub fn of_operand(&self, at: Label, slot: usize) -> ProducerSet {
        self.operands[at].as_ref().and_then(|operands| operands.get(slot)).copied().unwrap_or_default()
    }

    pub fn members(&self, set: ProducerSet) -> &[Producer] {
        &self.sets[set]
    }

    fn only(&mut self, producer: Producer) -> ProducerSet {
        self.sets.intern([producer].into())
    }
}

/// Takes a field's or a method's descriptor. An array of primitives holds no object, and so does not count.
fn gives_reference(descriptor: &[u8]) -> bool {
    descriptor.ends_with(b";")
}

struct Finder<'f, 'a> {
    code: &'f Code<'a>,
    file: &'f ClassFile<'a>,
    producers: Producers,
}

impl Domain for Finder<'_, '_> {
    type Value = ProducerSet;

    fn join(&mut self, one: ProducerSet, other: ProducerSet) -> ProducerSet {
        if one == other || other == ProducerSet::default() {
            return one;
        }
        let sets = &mut self.producers.sets;
        let mut union = sets[one].clone();
        union.extend_from_slice(&sets[other]);
        union.sort();
        union.dedup();
        sets.intern(union)
    }

    fn caught(&mut self, handler: Label) -> ProducerSet {
        self.producers.only(Producer::Caught(handler))
    }

    fn step(&mut self, at: Label, operands: &[ProducerSet], _: &mut [ProducerSet]) -> ProducerSet {
        let instruction = &self.code.instructions[at];
        self.producers.operands[at] = Some(operands.into());
        let makes_reference = match instruction.opcode {
            ALOAD => return operands.first().copied().unwrap_or_default(),
            LDC | NEW | ANEWARRAY | MULTIANEWARRAY | CHECKCAST | AALOAD => true,
            GETSTATIC | GETFIELD | INVOKEVIRTUAL..=INVOKEDYNAMIC => {
                let member = self.file.pool.member(instruction.constant_index().unwrap_or(0));
                member.is_ok_and(|member| gives_reference(member.descriptor))
            }
            _ => false,
        };
        if makes_reference { self.producers.only(Producer::Instruction(at)) } else { ProducerSet::default() }
    }
}
