//! Makes sequences of calls, anew or out of others.
//!
//! Each choice is a roll of the dice, and the ranges of a `match` on the roll are the odds of its arms. The dice have
//! a fixed seed, so the same class gets the same tests.

use std::rc::Rc;

use super::arguments::{Arguments, TestValues};
use super::nesting::take_part;
use super::operations::Operations;
use super::sequence::{Extent, SameObject, Sequence};
use crate::expression::{Expression, with_steps, without_step};
use crate::types::{OperationId, OperationKind, TypeId};
use crate::{Explorer, Result};

/// One new call in so many is a round trip, which is slow.
const CALLS_PER_ROUND_TRIP: usize = 60;

/// A new sequence has fewer calls than this after its creation.
const MAX_FRESH_CALLS: usize = 10;

/// For each type, so many of the tests' arguments are kept, none dearer than this.
const MAX_TEST_VALUES: usize = 200;
const MAX_COST_OF_TEST_VALUE: usize = 80;

pub struct Mutator<'m> {
    pub explorer: &'m mut Explorer,
    pub rng: fastrand::Rng,
    /// The calls that make the subject.
    creations: Vec<Expression>,
    operations: Operations,
    test_values: TestValues,
}

/// A step whose result has methods to call.
struct Receiver {
    step: usize,
    methods: Rc<[OperationId]>,
}

/// An operation, and the step that gives its receiver.
#[derive(Clone, Copy)]
struct Callee {
    operation: OperationId,
    receiver: Option<usize>,
}

impl<'m> Mutator<'m> {
    pub fn new(explorer: &'m mut Explorer, creations: Vec<Expression>) -> Result<Self> {
        let operations = Operations::of(explorer)?;
        Ok(Self {
            explorer,
            rng: fastrand::Rng::with_seed(0),
            creations,
            operations,
            test_values: TestValues::default(),
        })
    }

    fn arguments(&mut self) -> Arguments<'_> {
        Arguments { explorer: self.explorer, rng: &mut self.rng, test_values: &self.test_values }
    }

    /// Notes the arguments of a program from the project's tests. An object is noted as the call that made it.
    pub fn add_test_values(&mut self, program: &[Expression]) {
        let types = self.explorer.types();
        let mut whole_steps = Vec::<Option<Expression>>::new();
        for step in program {
            let whole = step.with_results(&|used| whole_steps[used].clone());
            whole_steps.push(whole.filter(|whole| whole.cost() <= MAX_COST_OF_TEST_VALUE));
            let Some(operation) = step.operation().map(|id| &types[id]) else { continue };
            for (argument, parameter) in
                step.parts().iter().zip(&operation.operands).skip(operation.first_parameter())
            {
                let Some(value) = argument.with_results(&|used| whole_steps[used].clone()) else { continue };
                // What is in a collection would not fit each parameter of its raw type.
                let fits = parameter.arguments.is_empty()
                    && value.class(types).is_some_and(|class| types.fits(class, parameter.class));
                if fits && value.cost() <= MAX_COST_OF_TEST_VALUE {
                    let values = self.test_values.entry(parameter.class).or_default();
                    if values.len() < MAX_TEST_VALUES && !values.contains(&value) {
                        values.push(value);
                    }
                }
            }
        }
    }

    /// Holds once in so many times.
    pub fn one_in(&mut self, times: usize) -> bool {
        self.rng.usize(..times) == 0
    }

    pub fn fresh(&mut self) -> Result<Sequence> {
        let creation = self.rng.choice(&self.creations).cloned();
        let mut sequence = creation.map_or_else(Sequence::default, |step| self.sequence_of(step));
        if self.rng.bool() && sequence.len() > 0 {
            self.arguments().change_step(&mut sequence, 0)?;
        }
        for _ in 0..self.rng.usize(1..MAX_FRESH_CALLS) {
            let end = sequence.len();
            self.insert_any_call(&mut sequence, end)?;
        }
        Ok(sequence)
    }

    /// Makes up to three changes anywhere in a sequence.
    pub fn mutate(&mut self, sequence: &mut Sequence) -> Result<()> {
        for _ in 0..self.rng.usize(1..4) {
            let end = sequence.len();
            let at = self.rng.usize(..end);
            match self.rng.usize(..10) {
                0..4 => self.insert_any_call(sequence, end)?,
                4 => self.insert_any_call(sequence, at + 1)?,
                5 if at > 0 => {
                    // The classes no longer match the steps, so no other change can follow.
                    sequence.program = without_step(&sequence.program, at);
                    break;
                }
                6 => self.repeat_step(sequence, at)?,
                _ => self.arguments().change_step(sequence, at)?,
            }
        }
        Ok(())
    }

    /// Changes the last call of a sequence, or the state that it meets.
    pub fn mutate_end(&mut self, sequence: &mut Sequence) -> Result<()> {
        let last = sequence.len() - 1;
        let at = self.rng.usize(..=last);
        match self.rng.usize(..13) {
            0..3 => self.arguments().change_step(sequence, last)?,
            3..5 => self.arguments().change_step(sequence, at)?,
            5..8 => self.insert_any_call(sequence, last.max(1))?,
            8 => self.insert_any_call(sequence, at.max(1))?,
            9 => self.repeat_step(sequence, at)?,
            10 => self.prepare_argument(sequence, at)?,
            11 => self.fill_bean(sequence)?,
            _ if at < last && self.rng.bool() => self.drop_unused_step(sequence, at),
            _ => self.change_creation(sequence),
        }
        Ok(())
    }

    /// Puts the last call of `donor` after `base`, or now and then all its calls.
    pub fn join(&mut self, base: Sequence, donor: &Sequence) -> Sequence {
        let end = base.len();
        let extent = if self.one_in(4) { Extent::All } else { Extent::LastStep };
        self.graft(base, end, donor, extent)
    }

    /// Puts the last call of `donor` before the last call of `base`.
    pub fn insert_before_last(&mut self, base: Sequence, donor: &Sequence) -> Sequence {
        let at = (base.len() - 1).max(1);
        self.graft(base, at, donor, Extent::LastStep)
    }

    /// Appends a call of a method of this name. Tells whether the sequence has anything to call one on.
    pub fn append_call_of(&mut self, sequence: &mut Sequence, method: &str) -> Result<bool> {
        let end = sequence.len();
        let mut callees = Vec::new();
        for Receiver { step, methods } in self.receivers(sequence, end)? {
            callees.extend(methods.iter().map(|&operation| Callee { operation, receiver: Some(step) }));
        }
        let without_receiver = self.operations.without_receiver.iter();
        callees.extend(without_receiver.map(|&operation| Callee { operation, receiver: None }));
        callees.retain(|callee| self.explorer.types()[callee.operation].name_in_source() == method);
        let Some(callee) = self.rng.choice(callees) else { return Ok(false) };
        self.insert_call(sequence, end, callee)?;
        Ok(true)
    }

    /// The donor's steps get an object of `base` for their subject.
    fn graft(&mut self, mut base: Sequence, at: usize, donor: &Sequence, extent: Extent) -> Sequence {
        let same = match (self.subject_of_last_step(donor), self.pick_subject(&base, at)) {
            (Some(in_donor), Some(in_recipient)) => Some(SameObject { in_donor, in_recipient }),
            _ => None,
        };
        base.graft(at, donor, extent, same);
        base
    }

    fn sequence_of(&self, step: Expression) -> Sequence {
        let class = step.class(self.explorer.types());
        Sequence::of_step(step, class)
    }

    fn methods_of(&mut self, class: Option<TypeId>) -> Result<Rc<[OperationId]>> {
        match class {
            Some(class) => self.operations.methods_of(class, self.explorer),
            None => Ok(Rc::default()),
        }
    }

    /// Whether a step gives an object of the subject's class.
    fn gives_subject(&self, sequence: &Sequence, step: usize) -> bool {
        sequence.classes[step].is_some_and(|class| self.explorer.types().fits(class, self.explorer.class))
    }

    /// Of the objects of the subject's class before `at`, picks the first or the last, which may be a copy.
    fn pick_subject(&mut self, sequence: &Sequence, at: usize) -> Option<usize> {
        let takes_first = self.rng.bool();
        let mut subjects = (0..at).filter(|&step| self.gives_subject(sequence, step));
        if takes_first { subjects.next() } else { subjects.next_back() }
    }

    /// The object of the subject's class that the last step is called on, be it through a view or an iterator.
    fn subject_of_last_step(&self, sequence: &Sequence) -> Option<usize> {
        let receiver_of = |&step: &usize| sequence.program[step].receiver_step();
        std::iter::successors(receiver_of(&(sequence.len() - 1)), receiver_of)
            .find(|&step| self.gives_subject(sequence, step))
    }

    /// The steps before `at` whose results have methods.
    fn receivers(&mut self, sequence: &Sequence, at: usize) -> Result<Vec<Receiver>> {
        let mut receivers = Vec::new();
        for step in 0..at {
            let methods = self.methods_of(sequence.classes[step])?;
            if !methods.is_empty() {
                receivers.push(Receiver { step, methods });
            }
        }
        Ok(receivers)
    }

    /// Most calls are on the subject, or on the latest result.
    fn insert_any_call(&mut self, sequence: &mut Sequence, at: usize) -> Result<()> {
        let receivers = self.receivers(sequence, at)?;
        let subject = self.pick_subject(sequence, at);
        if let (Some(round_trip), Some(subject)) = (self.operations.round_trip, subject)
            && self.one_in(CALLS_PER_ROUND_TRIP)
        {
            let copy = Expression::Call(round_trip, vec![Expression::Result(subject)]);
            sequence.insert(at, Sequence::of_step(copy, sequence.classes[subject]));
            return Ok(());
        }
        let receiver = match self.rng.usize(..20) {
            0 => None,
            1..10 => receivers.iter().find(|receiver| Some(receiver.step) == subject).or(receivers.last()),
            10..16 => receivers.last(),
            _ => self.rng.choice(&receivers),
        };
        let operations = receiver.map_or(&self.operations.without_receiver[..], |receiver| &receiver.methods);
        let Some(&operation) = self.rng.choice(operations) else { return Ok(()) };
        self.insert_call(sequence, at, Callee { operation, receiver: receiver.map(|receiver| receiver.step) })
    }

    fn insert_call(&mut self, sequence: &mut Sequence, at: usize, callee: Callee) -> Result<()> {
        let mut operands = Vec::from_iter(callee.receiver.map(Expression::Result));
        let operation = self.explorer.types()[callee.operation].clone();
        // Little of an `equals` runs for an object of another class.
        let own_class = (operation.is_of_object && !self.one_in(4)).then(|| operation.owner.into());
        for parameter in operation.parameters() {
            operands.push(
                self.arguments().pick(own_class.as_ref().unwrap_or(parameter), &sequence.classes[..at])?,
            );
        }
        let call = self.explorer.with_injections(Expression::Call(callee.operation, operands))?;
        sequence.insert(at, self.sequence_of(call));
        Ok(())
    }

    fn drop_unused_step(&self, sequence: &mut Sequence, at: usize) {
        if !sequence.program.iter().any(|step| step.uses(at)) {
            sequence.program = without_step(&sequence.program, at);
            sequence.classes.remove(at);
        }
    }

    fn change_creation(&mut self, sequence: &mut Sequence) {
        let subject = (0..sequence.len()).find(|&step| self.gives_subject(sequence, step));
        if let (Some(subject), Some(creation)) = (subject, self.rng.choice(&self.creations)) {
            sequence.program[subject] = creation.clone();
        }
    }

    /// Many calls of one method fill a structure, or empty it.
    fn repeat_step(&mut self, sequence: &mut Sequence, at: usize) -> Result<()> {
        let most = if self.one_in(4) { 20 } else { 4 };
        let keeps_arguments = self.rng.bool();
        for copy in at + 1..=at + self.rng.usize(1..most) {
            sequence.insert(copy, Sequence::of_step(sequence.program[at].clone(), sequence.classes[at]));
            if !keeps_arguments {
                self.arguments().change_step(sequence, copy)?;
            }
        }
        Ok(())
    }

    /// Calls all the setters of one of the project's objects that a sequence makes. Code often expects that of an entity.
    pub fn fill_bean(&mut self, sequence: &mut Sequence) -> Result<()> {
        let explorer = &*self.explorer;
        let is_bean = |part: &Expression| {
            let made = part.operation().map(|id| &explorer.types()[id]);
            made.is_some_and(|made| {
                made.kind == OperationKind::Constructor && explorer.is_of_project(made.owner)
            })
        };
        let steps = (0..sequence.len()).filter(|&at| sequence.program[at].has(&is_bean));
        let Some(at) = self.rng.choice(Vec::from_iter(steps)) else { return Ok(()) };
        let mut moved = with_steps(&sequence.program, at, vec![Expression::Null]);
        if let Some(bean) = take_part(&mut moved[at + 1], 0, &|part, _| is_bean(part), at) {
            sequence.classes.insert(at, bean.class(explorer.types()));
            moved[at] = bean;
            sequence.program = moved;
        }
        for &operation in self.methods_of(sequence.classes[at])?.iter() {
            let setter = self.explorer.types()[operation].clone();
            if let ([value], true) = (setter.parameters(), setter.name.starts_with("set"))
                && let Some(value) = self.explorer.samples(value)?.all.first()
            {
                let call = Expression::Call(operation, vec![Expression::Result(at), value.clone()]);
                sequence.insert(at + 1, self.sequence_of(call));
            }
        }
        Ok(())
    }

    /// Gives an argument a step of its own, and calls a method on it before it is used.
    fn prepare_argument(&mut self, sequence: &mut Sequence, at: usize) -> Result<()> {
        let operands = sequence.program[at].parts();
        let built: Vec<_> =
            (0..operands.len()).filter(|&position| operands[position].operation().is_some()).collect();
        let Some(position) = self.rng.choice(built) else {
            return self.arguments().change_step(sequence, at);
        };
        let argument = self.sequence_of(operands[position].clone());
        let methods = self.methods_of(argument.classes[0])?;
        let Some(&operation) = self.rng.choice(methods.iter()) else {
            return self.arguments().change_step(sequence, at);
        };
        sequence.insert(at, argument);
        sequence.program[at + 1].parts_mut()[position] = Expression::Result(at);
        self.insert_call(sequence, at + 1, Callee { operation, receiver: Some(at) })
    }
}
