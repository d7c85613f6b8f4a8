//! What each instruction and each branch does to a state.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;
use ducat_classfile::stack::Effect;
use smallvec::SmallVec;

use super::body::{Body, Callee, Operation, Step};
use super::conflict::Conflict;
use super::contracts::Contract;
use super::enum_switches::Cases;
use super::project::Project;
use super::range::{Comparison, Range};
use super::shape::Shape;
use super::state::{Assumed, Cause, Contradiction, Key, Property, State, Value};
use super::types;
use super::writes::Writes;
use crate::flow::Edge;

#[derive(Clone, Copy)]
pub(super) struct Transfer<'t> {
    pub project: &'t Project<'t>,
    pub body: &'t Body,
}

impl Transfer<'_> {
    /// What holds on entry. That of a private method includes what its callers pass.
    pub fn entry_from_callers(self) -> State {
        let has_parameters = !self.project.method(self.body.id).descriptor.starts_with(b"()");
        let arguments = if has_parameters { self.project.arguments_of(self.body.id) } else { None };
        let mut state = self.body.entry();
        for (slot, &shape) in self.body.entry_values().zip(&arguments.unwrap_or_default()) {
            if state.constrain(state.locals[slot], shape, Cause::Callers).is_err() {
                return self.body.entry();
            }
        }
        state
    }

    /// Whether a call's answer is worth following on two separate ways: it tells something, and is tested or returned.
    pub fn forks(self, at: Label) -> bool {
        let Operation::Call(callee, result) = self.body.steps[at].operation else { return false };
        let opcode = |at: Label| self.body.instructions.get(at).map_or(NOP, |instruction| instruction.opcode);
        // Kotlin negates a value so.
        let is_negated = opcode(at + 1) == ICONST_1 && opcode(at + 2) == IXOR;
        let next = opcode(if is_negated { at + 3 } else { at + 1 });
        let is_boolean = result.range == Range::BOOLEAN;
        match callee {
            Callee::Contract(contract) => contract.is_predicate() && matches!(next, IFEQ | IFNE | IRETURN),
            Callee::Method(_) if is_boolean => matches!(next, IFEQ | IFNE | IRETURN),
            Callee::Method(_) => matches!(next, IFNULL | IFNONNULL),
            Callee::Unknown => false,
        }
    }

    /// Runs an instruction that is no decision. For one that [forks](Self::forks), `answer` says whether its result is
    /// other than zero. It fails if the instruction cannot complete.
    pub fn step(self, state: &mut State, at: Label, answer: Option<bool>) -> Result<(), Conflict> {
        let Step { operation, effect, writes, is_on_string } = self.body.steps[at];
        let operands = SmallVec::<[Value; 6]>::from_slice(state.operands(effect.needs()));
        let first = operands.first().copied().unwrap_or(Value::ZERO);
        let last = operands.last().copied().unwrap_or(Value::ZERO);
        let opcode = self.body.instructions[at].opcode;
        let takes_object = matches!(
            opcode,
            IALOAD..=SALOAD | IASTORE..=SASTORE | GETFIELD..=INVOKESPECIAL | INVOKEINTERFACE | ARRAYLENGTH
        );
        if takes_object && state.range(first).has(0) {
            state
                .narrow(first, Range::NOT_NULL, Cause::at(at))
                .map_err(|Contradiction(cause)| Conflict::Null(cause))?;
        }
        if is_on_string && first.offset == 0 && first.symbol != 0 {
            state.symbols[first.symbol as usize].class = Some(*types::STRING);
        }
        state.forget(writes);
        let result = match operation {
            Operation::Constant(number) => Ok(Value::constant(number)),
            Operation::Load(slot) => Ok(state.locals[usize::from(slot)]),
            Operation::Store(slot) => {
                state.locals[usize::from(slot)] = first;
                Ok(Value::ZERO)
            }
            Operation::Fresh(_) if !matches!(effect, Effect::Compute { pushes: 1.., .. }) => Ok(Value::ZERO),
            Operation::Call(callee, declared) => self.call(state, at, callee, &operands, declared, answer),
            _ => self.result(state, at, first, last, &operands),
        };
        let result = result.map_err(|Contradiction(cause)| Conflict::Throws(cause))?;
        state.stack.apply(effect, result);
        Ok(())
    }

    fn result(
        self,
        state: &mut State,
        at: Label,
        first: Value,
        last: Value,
        operands: &[Value],
    ) -> Result<Value, Contradiction> {
        let cause = Cause::at(at);
        let opcode = self.body.instructions[at].opcode;
        Ok(match self.body.steps[at].operation {
            Operation::Fresh(shape) => state.fresh(shape, Cause::Unknown),
            Operation::Increment(slot, by) => {
                let slot = usize::from(slot);
                state.locals[slot] =
                    state.sum(state.locals[slot], Value::constant(by.into()), Range::INT, cause)?;
                Value::ZERO
            }
            Operation::LastOperand => last.untraced(),
            Operation::Arithmetic => state.compute(opcode, first, last, cause)?,
            Operation::ArrayLoad(range) => {
                let length = state.length_of(first);
                state.assume_index(last, length, cause)?;
                state.fresh(Shape::of(range), Cause::Unknown)
            }
            Operation::ArrayStore => {
                let length = state.length_of(first);
                state.assume_index(operands[1], length, cause)?;
                Value::ZERO
            }
            Operation::ArrayLength => state.length_of(first),
            Operation::NewArray => {
                state.narrow(first, Range::LENGTH, cause)?;
                let array = state.fresh(Shape::OBJECT, Cause::Unknown);
                state.set_property(Key::Length, array, first);
                array
            }
            Operation::Cast(class) => {
                if state.is_instance(self.project, first, class) == Some(false) {
                    state.narrow(first, Range::ZERO, cause)?;
                } else if state.class(first).is_none() && types::is_final(self.project, class) {
                    state.constrain(first, Shape { class: Some(class), ..Shape::ANY }, cause)?;
                }
                first
            }
            Operation::IsInstance(class) => state.test_class(self.project, first, class),
            Operation::Get(key, shape) => {
                let cause = match key {
                    Key::FinalField(_) => Cause::Constructors,
                    Key::FinalStatic(_) => Cause::Initialiser,
                    _ => Cause::Unknown,
                };
                state.ask(key, first, shape, cause)
            }
            Operation::Put(key, field) => {
                let object = if opcode == PUTFIELD { first } else { Value::ZERO };
                // Any other object may be this one.
                state.properties.retain(|known| known.key != key);
                if !matches!(key, Key::FinalField(_)) {
                    state.forget_sizes_unless(|class| types::is_plain_collection(self.project, class));
                    state.written = state.written.or(Writes::of_field(field));
                }
                state.set_property(key, object, last);
                Value::ZERO
            }
            Operation::Constant(_) | Operation::Load(_) | Operation::Store(_) | Operation::Call(..) => {
                unreachable!("`step` runs these itself")
            }
        })
    }

    fn call(
        self,
        state: &mut State,
        at: Label,
        callee: Callee,
        operands: &[Value],
        declared: Shape,
        answer: Option<bool>,
    ) -> Result<Value, Contradiction> {
        let cause = Cause::at(at);
        // An iterator over anything but a collection may well fill one.
        if let (Callee::Contract(Contract::Iterator | Contract::HasNext), Some(&receiver)) =
            (callee, operands.first())
            && state.property(state.size_key(receiver), receiver).is_none()
        {
            state.forget(Writes::SIZES);
        }
        if let (Callee::Contract(contract), &[first, second]) = (callee, operands)
            && let Some(relation) = contract.relation()
            && let Some(result) = state.compare_texts(self.project, relation, [first, second])
        {
            let Some(answer) = answer else { return Ok(result) };
            state.narrow(result, Range::exactly(answer.into()), cause)?;
        }
        match (callee, answer) {
            (Callee::Contract(contract), Some(answer)) => {
                contract.assume(state, operands, answer, cause)?;
                Ok(state.fresh(Shape::of(Range::exactly(answer.into())), Cause::Unknown))
            }
            (Callee::Contract(contract), None) => contract.result(state, operands, declared, cause),
            (Callee::Method(target), _)
                if let Some(digest) = self.project.digest_below(target, self.body.level) =>
            {
                let result = digest.apply(self.project, state, operands, answer, cause)?;
                if self.body.steps[at].effect_has_result() {
                    state.constrain(result, declared, cause)?;
                }
                Ok(result)
            }
            _ => {
                Ok(state
                    .fresh(declared, if declared.range == Range::NOT_NULL { cause } else { Cause::Unknown }))
            }
        }
    }

    /// The two values that a conditional jump compares, and when it jumps. They leave the stack.
    pub fn comparison(self, state: &mut State, at: Label) -> Test {
        let opcode = self.body.instructions[at].opcode;
        let effect = self.body.steps[at].effect;
        let operands = state.operands(effect.needs());
        let mut left = operands.first().copied().unwrap_or(Value::ZERO);
        let mut right = operands.get(1).copied().unwrap_or(Value::ZERO);
        state.stack.apply(effect, Value::ZERO);
        if at > 0 && self.body.instructions[at - 1].opcode == LCMP && matches!(opcode, IFEQ..=IFLE) {
            let mut compared = state.properties.iter().filter(|known| known.key == Key::Operation(LCMP));
            if let Some(known) = compared.find(|known| known.value.is_same(left)) {
                [left, right] = known.operands;
            }
        }
        let position = match opcode {
            IFEQ..=IFLE => opcode - IFEQ,
            IF_ICMPEQ..=IF_ICMPLE => opcode - IF_ICMPEQ,
            IF_ACMPEQ | IF_ACMPNE => opcode - IF_ACMPEQ,
            IFNULL | IFNONNULL => opcode - IFNULL,
            _ => 0,
        };
        let is_of_objects = matches!(opcode, IF_ACMPEQ | IF_ACMPNE | IFNULL | IFNONNULL)
            || self.body.cases_at(at).is_some_and(|cases| cases.ordinal.is_some());
        Test { left, right, is_of_objects, jumps_if: Comparison::of_jump(position) }
    }

    /// Why a decision cannot go along an edge, as far as that shows without changing the state.
    pub fn rules_out(self, state: &State, test: Test, edge: Edge) -> Option<Conflict> {
        let is_possible = match self.body.cases_at(edge.from) {
            Some(switch) => keys_for(switch, edge.to, state, test.left).is_some(),
            None => state.comparison(test.left, test.right).and(test.order_on(edge)).is_some(),
        };
        (!is_possible).then(|| Conflict::of(state, test))
    }

    /// Makes a decision go along an edge.
    pub fn decide(self, state: &mut State, test: Test, edge: Edge) -> Assumed {
        let cause = Cause::at(edge.from);
        if let Some(switch) = self.body.cases_at(edge.from) {
            let keys = keys_for(switch, edge.to, state, test.left).ok_or(Contradiction(cause))?;
            return state.narrow(test.left, keys, cause);
        }
        state.assume(test.left, test.order_on(edge), test.right, cause)?;
        // An instance of a class is not `null`.
        let is_passed_test =
            |known: &&Property| matches!(known.key, Key::IsInstance(_)) && known.value.is_same(test.left);
        match state.properties.iter().find(is_passed_test) {
            Some(known) if !state.range(test.left).has(0) && self.follows_class_test(edge.from) => {
                state.narrow(known.operands[0], Range::NOT_NULL, cause)
            }
            _ => Ok(()),
        }
    }

    fn follows_class_test(self, at: Label) -> bool {
        at > 0 && self.body.instructions[at - 1].opcode == INSTANCEOF
    }
}

/// What a decision compares. A switch has its key on the left.
#[derive(Clone, Copy)]
pub(super) struct Test {
    pub left: Value,
    pub right: Value,
    pub is_of_objects: bool,
    jumps_if: Comparison,
}

impl Test {
    fn order_on(self, edge: Edge) -> Comparison {
        if edge.jumps { self.jumps_if } else { self.jumps_if.not() }
    }
}

impl Step {
    pub fn effect_has_result(&self) -> bool {
        matches!(self.effect, Effect::Compute { pushes: 1.., .. })
    }
}

impl State {
    /// The topmost slots of the stack. Those that malformed code lacks can be anything.
    pub(super) fn operands(&mut self, slots: usize) -> &[Value] {
        let unknown =
            if self.stack.len() < slots { self.fresh(Shape::ANY, Cause::Unknown) } else { Value::ZERO };
        self.stack.operands_or(slots, unknown)
    }
}

/// What the key of a switch can be if it goes to `target`.
fn keys_for(switch: &Cases, target: Label, state: &State, key: Value) -> Option<Range> {
    let cases = |goes_there| {
        switch.keys.iter().filter(move |&&(_, to)| (to == target) == goes_there).map(|&(key, _)| key)
    };
    if switch.default == target {
        cases(false).try_fold(state.range(key), Range::without)
    } else {
        let may_be = |&case: &i64| state.comparison(key, Value::constant(case)).has(Comparison::EQUAL);
        cases(true).filter(may_be).map(Range::exactly).reduce(Range::or)
    }
}
