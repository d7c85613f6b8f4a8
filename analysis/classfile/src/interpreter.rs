//! The operand analysis: it runs code on abstract values, to find what each instruction's operands can be.
//!
//! A [`Domain`] says what the values are and what an instruction makes of them. This module moves them through
//! the locals and the operand stack. [`Frame::execute`] runs one instruction, and [`interpret`] a whole method,
//! until the frames settle. Straight-line code that needs no locals takes just an [`OperandStack`].
//!
//! For example, with "the set of instructions that may have made it" for a value and union for `join`, the
//! operand of the `areturn` in `return flag ? "a" : "b"` comes out as the two `ldc`.

use std::convert::Infallible;

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use crate::dataflow::{Analysis, Order, Solver};
use crate::opcode::JSR;
use crate::stack::{Effect, OperandStack};
use crate::{Code, ConstantPool, Instruction, Label, Result};

pub trait Domain {
    /// What is known of one slot. A local that nothing has been stored in has the default.
    type Value: Copy + Default + PartialEq;

    /// The value where two paths meet. It must [converge](crate::dataflow#convergence).
    fn join(&mut self, one: Self::Value, other: Self::Value) -> Self::Value;

    /// The result of an instruction, which does not matter if it pushes none or only copies.
    ///
    /// `operands` are the slots that it takes, the topmost last, and a load's operand is its local. `rest` is the
    /// stack below them, for an instruction that changes what is known of other values.
    fn step(&mut self, at: Label, operands: &[Self::Value], rest: &mut [Self::Value]) -> Self::Value;

    /// What a local holds after a store of `value`, or after an `iinc`, which has none.
    fn store(&mut self, _at: Label, old: Self::Value, value: Option<Self::Value>) -> Self::Value {
        value.unwrap_or(old)
    }

    /// The exception with which the handler at a label starts.
    fn caught(&mut self, _handler: Label) -> Self::Value {
        Self::Value::default()
    }
}

/// The locals and the operand stack at one point of a method.
#[derive(Clone)]
pub struct Frame<Value> {
    pub locals: Locals<Value>,
    pub stack: OperandStack<Value>,
}

/// The locals that do not have the default value, in the order of their slots. A method may have 65,535.
#[derive(Clone, Default)]
pub struct Locals<Value>(SmallVec<[(u16, Value); 4]>);

impl<Value: Copy + Default + PartialEq> Locals<Value> {
    pub fn get(&self, slot: u16) -> Value {
        self.find(slot).map_or_else(|_| Value::default(), |position| self.0[position].1)
    }

    pub fn set(&mut self, slot: u16, value: Value) {
        match (self.find(slot), value == Value::default()) {
            (Ok(position), true) => drop(self.0.remove(position)),
            (Ok(position), false) => self.0[position] = (slot, value),
            (Err(position), false) => self.0.insert(position, (slot, value)),
            (Err(_), true) => {}
        }
    }

    /// Joins each local with that of `arriving`, and tells whether any changed.
    pub fn join(&mut self, arriving: &Self, domain: &mut impl Domain<Value = Value>) -> bool {
        let mut has_changed = false;
        for (slot, known) in &mut self.0 {
            let joined = domain.join(*known, arriving.get(*slot));
            has_changed |= joined != *known;
            *known = joined;
        }
        for &(slot, value) in &arriving.0 {
            if let Err(position) = self.find(slot) {
                let joined = domain.join(Value::default(), value);
                if joined != Value::default() {
                    self.0.insert(position, (slot, joined));
                    has_changed = true;
                }
            }
        }
        self.0.retain(|(_, value)| *value != Value::default());
        has_changed
    }

    fn find(&self, wanted: u16) -> std::result::Result<usize, usize> {
        self.0.binary_search_by_key(&wanted, |&(slot, _)| slot)
    }
}

/// Takes the values of the slots from 0 on.
impl<Value: Copy + Default + PartialEq> FromIterator<Value> for Locals<Value> {
    fn from_iter<Values: IntoIterator<Item = Value>>(values: Values) -> Self {
        Self((0..=u16::MAX).zip(values).filter(|(_, value)| *value != Value::default()).collect())
    }
}

impl<Value: Copy + Default + PartialEq> Frame<Value> {
    pub fn at_entry(locals: Locals<Value>) -> Self {
        Self { locals, stack: OperandStack::default() }
    }

    pub fn at_handler(locals: Locals<Value>, exception: Value) -> Self {
        Self { locals, stack: OperandStack::from_iter([exception]) }
    }

    /// Runs one instruction. It fails if the stack has too few operands.
    pub fn execute(
        &mut self,
        domain: &mut impl Domain<Value = Value>,
        at: Label,
        instruction: &Instruction,
        effect: Effect,
    ) -> Result<()> {
        let (rest, operands) = self.stack.split_for(instruction, effect)?;
        let result = match instruction.slot() {
            Some(slot) if instruction.is_load() => domain.step(at, &[self.locals.get(slot)], rest),
            Some(slot) => {
                let stored = domain.store(at, self.locals.get(slot), operands.first().copied());
                self.locals.set(slot, stored);
                domain.step(at, operands, rest)
            }
            None => domain.step(at, operands, rest),
        };
        self.stack.apply(effect, result);
        Ok(())
    }

    /// Joins each slot with that of `arriving`, and tells whether any changed.
    pub fn join(&mut self, arriving: &Self, domain: &mut impl Domain<Value = Value>) -> bool {
        let mut has_changed = self.locals.join(&arriving.locals, domain);
        for (known, &value) in self.stack.iter_mut().zip(arriving.stack.iter()) {
            let joined = domain.join(*known, value);
            has_changed |= joined != *known;
            *known = joined;
        }
        has_changed
    }
}

/// Runs a method from its entry until its frames settle. The domain sees each reachable instruction, the last
/// time with its final operands. Every instruction may throw, and a path ends where the code is malformed.
pub fn interpret<D: Domain>(code: &Code, pool: &ConstantPool, parameters: Locals<D::Value>, domain: &mut D) {
    let mut interpreter = Interpreter { code, pool, domain, joins: code.join_points() };
    let mut solver = Solver::new(code.instructions.len(), Order::LowestFirst);
    solver.send(&mut interpreter, 0, &Frame::at_entry(parameters));
    let Ok(()) = solver.solve(&mut interpreter);
}

/// Its nodes are the labels in `joins`, each with the instructions up to the next.
struct Interpreter<'i, 'a, D> {
    code: &'i Code<'a>,
    pool: &'i ConstantPool<'a>,
    domain: &'i mut D,
    joins: FixedBitSet,
}

impl<D: Domain> Analysis for Interpreter<'_, '_, D> {
    type State = Frame<D::Value>;
    type Stop = Infallible;

    fn transfer(
        &mut self,
        start: Label,
        frame: &mut Self::State,
        solver: &mut Solver<Self::State>,
    ) -> std::result::Result<(), Infallible> {
        let code = self.code;
        for (at, instruction) in code.instructions.iter().enumerate().skip(start) {
            if at > start && self.joins[at] {
                solver.send(self, at, frame);
                break;
            }
            let has_new_locals = at == start || code.instructions[at - 1].is_store();
            if has_new_locals {
                for handler in code.handlers_over(at) {
                    let caught = Frame::at_handler(frame.locals.clone(), self.domain.caught(handler.target));
                    solver.send(self, handler.target, &caught);
                }
            }
            let Ok(effect) = Effect::of(instruction, self.pool) else { break };
            if frame.execute(self.domain, at, instruction, effect).is_err() {
                break;
            }
            for target in instruction.targets() {
                solver.send(self, target, frame);
            }
            if instruction.opcode == JSR {
                // The subroutine has taken its return address when it comes back.
                frame.stack.pop();
            }
            if !instruction.falls_through() {
                break;
            }
        }
        Ok(())
    }

    fn join(&mut self, known: &mut Self::State, arriving: &Self::State) -> bool {
        known.join(arriving, self.domain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opcode::{ATHROW, IRETURN};
    use crate::{ClassFile, display};

    /// A value is the set of the constants from 1 to 9 that it may be, one bit for each.
    struct Constants<'c> {
        code: &'c Code<'c>,
        returned: u16,
    }

    impl Domain for Constants<'_> {
        type Value = u16;

        fn join(&mut self, one: u16, other: u16) -> u16 {
            one | other
        }

        fn step(&mut self, at: Label, operands: &[u16], _: &mut [u16]) -> u16 {
            let instruction = &self.code.instructions[at];
            match instruction.small_int() {
                Some(constant @ 1..=9) => 1 << constant,
                _ if instruction.is_load() => operands[0],
                _ if matches!(instruction.opcode, IRETURN | ATHROW) => {
                    self.returned |= operands[0];
                    0
                }
                _ => 0,
            }
        }
    }

    /// Each method's name ends in the constants that it can return.
    const METHODS: &str = "class Returns {
        static boolean flag;
        static int[] array;
        int overwritten_2() { int a = 1; a = 2; return a; }
        int onTheStack_12() { return flag ? 1 : 2; }
        int inALocal_13() { int a = 1, b = 2; if (flag) a = 3; return a; }
        int roundALoop_123() { int a = 1, b = 2, c = 3; while (flag) { a = b; b = c; } return a; }
        int copiedUnderAnArray_4() { return array[1] = 4; }
        int beneathLongs_5() { long wide = 1; int a = 5; wide += wide; return a; }
        int caught_23() { int a = 1; a = 2; try { hashCode(); a = 3; a = 4; } catch (Error e) { return a; } throw null; }
        int switched_678() { int a = 6; switch (array[0]) { case 1: a = 7; break; case 2: a = 8; } return a; }
    }";

    #[test]
    fn values_follow_every_path_through_the_stack_and_the_locals() {
        let compiled = ducat_testing::compile(&[("Returns.java", METHODS)]);
        let class = ClassFile::parse(compiled.class("Returns")).unwrap();
        assert_eq!(class.methods.len(), 9);
        for method in class.methods.iter().filter(|method| method.name != b"<init>") {
            let code = Code::of(&class, method).unwrap().unwrap();
            let mut constants = Constants { code: &code, returned: 0 };
            interpret(&code, &class.pool, Locals::default(), &mut constants);
            let found = (1..=9).filter(|constant| constants.returned & 1 << constant != 0);
            let found = String::from_iter(found.map(|constant| constant.to_string()));
            let name = display(method.name);
            assert_eq!(found, name.split_once('_').unwrap().1, "{name}");
        }
    }
}
