//! Makes sequences of calls, anew or out of others.

use std::rc::Rc;

use ducat_classfile::ClassFile;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::expression::{Expression, Program, cost_of, with_steps, without_step};
use crate::java::COPIES;
use crate::types::{Kind, OperationId, TypeId};
use crate::{Lab, Result};

/// Some 30 plain calls.
const MAX_COST: usize = 500;
/// As a size, it takes time and memory.
const LARGE_NUMBER: i64 = 100_000;
const SERIAL_METHODS: [&[u8]; 5] =
    [b"readObject", b"writeObject", b"readResolve", b"writeReplace", b"readExternal"];
/// One new call in so many is a round trip, which is slow.
const ROUND_TRIPS: usize = 60;
const FRESH_STEPS: usize = 10;

/// How often an operation may stop the JVM before it is left out.
const MAX_HALTS: usize = 3;

#[derive(Clone, Default)]
pub struct Sequence {
    pub program: Program,
    /// Of each step's result: as it ran or, for a new step, as it is declared.
    pub classes: Vec<Option<TypeId>>,
}

pub struct Varier<'v> {
    pub lab: &'v mut Lab,
    pub dice: fastrand::Rng,
    /// Whether large numbers have proved costly.
    pub is_careful: bool,
    /// Calls that make the subject.
    starts: Vec<Expression>,
    /// The constructors and static methods of the subject's nest.
    free: Vec<OperationId>,
    /// Present if the subject has its own code for serialisation.
    round_trip: Option<OperationId>,
    methods: FxHashMap<TypeId, Rc<[OperationId]>>,
    halts: FxHashMap<OperationId, usize>,
    /// Those that have not ended with a suspicious argument.
    touchy: FxHashSet<OperationId>,
}

/// The calls that make the subject. A class of static methods has none.
pub fn starts(lab: &mut Lab) -> Result<Vec<Expression>> {
    let description = lab.describe(lab.class)?;
    let mut own = description
        .operations
        .iter()
        .map(|&id| &lab.types()[id])
        .filter(|it| it.is_accessible && !it.is_of_object);
    let has_methods = own.any(|it| it.kind == Kind::Instance && lab.is_of_project(it.declarer));
    if has_methods || !description.is_accessible { lab.creations() } else { Ok(Vec::new()) }
}

fn has_large_number(value: &Expression) -> bool {
    matches!(*value, Expression::Number(primitive, bits) if !primitive.is_real() && bits as i64 > LARGE_NUMBER)
        || value.parts().iter().any(has_large_number)
}

/// A collection that is added to itself doubles, or never ends.
fn meets_itself(step: &Expression) -> bool {
    matches!(step.parts(), [receiver @ Expression::Result(_), rest @ ..] if rest.contains(receiver))
}

impl Sequence {
    pub fn start(&self, steps: usize) -> Self {
        Self { program: self.program[..steps].into(), classes: self.classes[..steps].into() }
    }

    fn insert(&mut self, at: usize, steps: Self) {
        self.program = with_steps(&self.program, at, steps.program);
        self.classes.splice(at..at, steps.classes);
    }
}

impl<'v> Varier<'v> {
    pub fn new(lab: &'v mut Lab, starts: Vec<Expression>) -> Result<Self> {
        let mut free = Vec::new();
        for name in Vec::from_iter(lab.relatives.all.iter().filter(|it| lab.is_in_nest(it)).cloned()) {
            let (_, class) = lab.named(&name)?;
            let can_run = |kind| kind == Kind::Static || kind == Kind::Constructor && !class.lacks_plain_new;
            let operations = class.operations.iter().filter(|_| class.is_accessible);
            free.extend(operations.filter(|&&id| {
                let operation = &lab.types()[id];
                // A program's start says nothing of one flow.
                operation.is_accessible && can_run(operation.kind) && operation.name != "main"
            }));
        }
        let mut family = lab.family().filter_map(|file| ClassFile::parse(&file.bytes).ok());
        let serialises = family.any(|class| class.methods.iter().any(|it| SERIAL_METHODS.contains(&it.name)));
        drop(family);
        let copies = serialises.then(|| lab.named(COPIES)).transpose()?;
        let round_trip = copies
            .and_then(|it| it.1.operations.iter().copied().find(|&it| lab.types()[it].kind == Kind::Static));
        let (is_careful, methods, halts, touchy) = Default::default();
        Ok(Self {
            lab,
            dice: fastrand::Rng::with_seed(0),
            is_careful,
            starts,
            free,
            round_trip,
            methods,
            halts,
            touchy,
        })
    }

    /// Whether that was the last chance of its operation. A suspicious argument takes the blame first.
    pub fn note_halt(&mut self, step: &Expression) -> bool {
        let Some(operation) = step.operation() else { return false };
        if has_large_number(step) || meets_itself(step) {
            self.touchy.insert(operation);
            return false;
        }
        *self.halts.entry(operation).and_modify(|count| *count += 1).or_insert(1) == MAX_HALTS
    }

    pub fn allows(&self, program: &[Expression]) -> bool {
        let is_risky = |step: &Expression| {
            let Some(operation) = step.operation() else { return false };
            let is_touchy = self.touchy.contains(&operation);
            self.halts.get(&operation).is_some_and(|&it| it >= MAX_HALTS)
                || is_touchy && meets_itself(step)
                || (is_touchy || self.is_careful) && has_large_number(step)
        };
        cost_of(program) <= MAX_COST
            && program.iter().filter(|step| meets_itself(step)).count() < 2
            && !program.iter().any(is_risky)
    }

    /// What a test can call on an object of a class. Of the JDK's, only the interfaces of collections count.
    fn methods_of(&mut self, class: TypeId) -> Result<Rc<[OperationId]>> {
        if let Some(known) = self.methods.get(&class) {
            return Ok(known.clone());
        }
        let is_of_util = self.lab.types().name(class).rsplit_once('.').is_some_and(|it| it.0 == "java.util");
        let mut methods = Vec::new();
        let mut seen = FxHashSet::default();
        if self.lab.is_of_project(class) || is_of_util && self.lab.describe(class)?.lacks_plain_new {
            for &view in &self.lab.describe(class)?.lineage {
                let description = self.lab.describe(view)?;
                let types = self.lab.types();
                let is_callable = |id: &&OperationId| {
                    let operation = &types[**id];
                    let is_of_object = operation.declarer == TypeId::OBJECT
                        && (view != TypeId::OBJECT
                            || !["equals", "hashCode", "toString"].contains(&&*operation.name));
                    operation.kind == Kind::Instance
                        && operation.is_accessible
                        && !is_of_object
                        && seen.insert((operation.name.clone(), operation.parameters().to_vec()))
                };
                methods.extend(
                    description.operations.iter().filter(|_| description.is_accessible).filter(is_callable),
                );
                if view == class && description.is_accessible {
                    break;
                }
            }
        }
        Ok(self.methods.entry(class).or_insert(methods.into()).clone())
    }

    fn is_subject(&self, sequence: &Sequence, step: usize) -> bool {
        sequence.classes[step].is_some_and(|class| self.lab.types().fits(class, self.lab.class))
    }

    /// The first object of the subject's class that comes before `at`, or the last, which may be a copy.
    fn subject_of(&mut self, sequence: &Sequence, at: usize) -> Option<usize> {
        let takes_first = self.dice.bool();
        let mut subjects = (0..at).filter(|&step| self.is_subject(sequence, step));
        if takes_first { subjects.next() } else { subjects.next_back() }
    }

    /// The one that its last step is called on, also through a view or an iterator.
    fn receiver_of_last(&self, sequence: &Sequence) -> Option<usize> {
        let receiver = |&step: &usize| {
            if let [Expression::Result(step), ..] = *sequence.program[step].parts() {
                Some(step)
            } else {
                None
            }
        };
        std::iter::successors(Some(sequence.program.len() - 1), receiver)
            .skip(1)
            .find(|&step| self.is_subject(sequence, step))
    }

    fn single(&self, step: Expression) -> Sequence {
        Sequence { classes: vec![step.class(self.lab.types())], program: vec![step] }
    }

    pub fn fresh(&mut self) -> Result<Sequence> {
        let start = self.dice.choice(&self.starts).cloned();
        let mut sequence = start.map_or_else(Sequence::default, |step| self.single(step));
        if self.dice.bool() && !sequence.program.is_empty() {
            self.change_argument(&mut sequence, 0)?;
        }
        for _ in 0..self.dice.usize(1..FRESH_STEPS) {
            let end = sequence.program.len();
            self.insert_call(&mut sequence, end)?;
        }
        Ok(sequence)
    }

    /// The steps before `at` whose results have methods, with those.
    fn receivers(&mut self, sequence: &Sequence, at: usize) -> Result<Vec<(usize, Rc<[OperationId]>)>> {
        let classes =
            sequence.classes[..at].iter().enumerate().filter_map(|(step, class)| Some((step, (*class)?)));
        let receivers =
            classes.map(|(step, class)| Ok((step, self.methods_of(class)?))).collect::<Result<Vec<_>>>()?;
        Ok(receivers.into_iter().filter(|it| !it.1.is_empty()).collect())
    }

    fn insert_call(&mut self, sequence: &mut Sequence, at: usize) -> Result<()> {
        let receivers = self.receivers(sequence, at)?;
        let subject = self.subject_of(sequence, at);
        if let Some((copy, subject)) =
            self.round_trip.zip(subject).filter(|_| self.dice.usize(..ROUND_TRIPS) == 0)
        {
            let program = vec![Expression::Call(copy, vec![Expression::Result(subject)])];
            sequence.insert(at, Sequence { program, classes: vec![sequence.classes[subject]] });
            return Ok(());
        }
        let receiver = match self.dice.usize(..20) {
            0 => None,
            1..10 => receivers.iter().find(|it| Some(it.0) == subject).or(receivers.last()),
            10..16 => receivers.last(),
            _ => self.dice.choice(&receivers),
        };
        let operation = self.dice.choice(receiver.map_or(&self.free[..], |it| &it.1)).copied();
        operation
            .map_or(Ok(()), |operation| self.insert_call_of(sequence, at, operation, receiver.map(|it| it.0)))
    }

    fn insert_call_of(
        &mut self,
        sequence: &mut Sequence,
        at: usize,
        id: OperationId,
        receiver: Option<usize>,
    ) -> Result<()> {
        let operation = self.lab.types()[id].clone();
        let mut operands = Vec::from_iter(receiver.map(Expression::Result));
        for slot in operation.parameters() {
            operands.push(self.value(slot, &sequence.classes[..at])?);
        }
        sequence.insert(at, self.single(Expression::Call(id, operands)));
        Ok(())
    }

    /// False if no object of the sequence has a method of that name.
    pub fn append_call_of(&mut self, sequence: &mut Sequence, method: &str) -> Result<bool> {
        let end = sequence.program.len();
        let receivers = self.receivers(sequence, sequence.program.len())?;
        let calls = receivers.iter().flat_map(|(step, methods)| methods.iter().map(|&id| (id, Some(*step))));
        let calls = calls.chain(self.free.iter().map(|&id| (id, None)));
        let calls = Vec::from_iter(calls.filter(|it| self.lab.types()[it.0].name == method));
        let Some(&(operation, receiver)) = self.dice.choice(&calls) else { return Ok(false) };
        self.insert_call_of(sequence, end, operation, receiver).map(|()| true)
    }

    /// Changes it anywhere.
    pub fn vary(&mut self, sequence: &mut Sequence) -> Result<()> {
        for _ in 0..self.dice.usize(1..4) {
            let end = sequence.program.len();
            let at = self.dice.usize(..sequence.program.len());
            match self.dice.usize(..10) {
                0..4 => self.insert_call(sequence, end)?,
                4 => self.insert_call(sequence, at + 1)?,
                5 if at > 0 => {
                    sequence.program = without_step(&sequence.program, at);
                    break;
                }
                6 => self.repeat(sequence, at)?,
                _ => self.change_argument(sequence, at)?,
            }
        }
        Ok(())
    }

    /// Changes its last call, or the state that this meets.
    pub fn vary_end(&mut self, sequence: &mut Sequence) -> Result<()> {
        let last = sequence.program.len() - 1;
        let at = self.dice.usize(..=last);
        match self.dice.usize(..12) {
            0..3 => self.change_argument(sequence, last),
            3..5 => self.change_argument(sequence, at),
            5..8 => self.insert_call(sequence, last.max(1)),
            8 => self.insert_call(sequence, at.max(1)),
            9 => self.repeat(sequence, at),
            10 => self.prepare_argument(sequence, at),
            _ => self.change_start(sequence),
        }
    }

    fn change_start(&mut self, sequence: &mut Sequence) -> Result<()> {
        let subject = (0..sequence.program.len()).find(|&step| self.is_subject(sequence, step));
        if let (Some(subject), Some(start)) = (subject, self.dice.choice(&self.starts)) {
            sequence.program[subject] = start.clone();
        }
        Ok(())
    }

    /// Many calls of one method fill a structure, or empty it.
    fn repeat(&mut self, sequence: &mut Sequence, at: usize) -> Result<()> {
        let most = if self.dice.usize(..4) == 0 { 20 } else { 4 };
        let keeps_arguments = self.dice.bool();
        for next in (at + 1..).take(self.dice.usize(1..most)) {
            sequence.insert(
                next,
                Sequence { program: vec![sequence.program[at].clone()], classes: vec![sequence.classes[at]] },
            );
            if !keeps_arguments {
                self.change_argument(sequence, next)?;
            }
        }
        Ok(())
    }

    /// Gives an argument a step of its own, and calls a method on it before it is used.
    fn prepare_argument(&mut self, sequence: &mut Sequence, at: usize) -> Result<()> {
        let operands = sequence.program[at].parts();
        let made = Vec::from_iter((0..operands.len()).filter(|&it| operands[it].operation().is_some()));
        let Some(&position) = self.dice.choice(&made) else { return self.change_argument(sequence, at) };
        let argument = self.single(operands[position].clone());
        let methods =
            argument.classes[0].map(|class| self.methods_of(class)).transpose()?.unwrap_or_default();
        let Some(&method) = self.dice.choice(methods.iter()) else {
            return self.change_argument(sequence, at);
        };
        sequence.insert(at, argument);
        sequence.program[at + 1].parts_mut()[position] = Expression::Result(at);
        self.insert_call_of(sequence, at + 1, method, Some(at))
    }

    /// The last call of `donor` after `base`, or all its calls.
    pub fn join(&mut self, base: Sequence, donor: &Sequence) -> Sequence {
        let end = base.program.len();
        let is_whole = self.dice.usize(..4) == 0;
        self.graft(base, end, donor, is_whole)
    }

    pub fn insert_before_last(&mut self, base: Sequence, donor: &Sequence) -> Sequence {
        let at = (base.program.len() - 1).max(1);
        self.graft(base, at, donor, false)
    }

    /// The donor's steps get the subject of `base` for their own.
    fn graft(&mut self, mut base: Sequence, at: usize, donor: &Sequence, is_whole: bool) -> Sequence {
        let subjects = self.receiver_of_last(donor).zip(self.subject_of(&base, at));
        let is_subject = |step| subjects.is_some_and(|it| it.0 == step);
        let last = donor.program.len() - 1;
        let mut wanted = vec![is_whole; donor.program.len()];
        for step in (0..=last).rev().filter(|&step| !is_subject(step)) {
            let is_used = |user: usize| wanted[user] && !is_subject(user) && donor.program[user].uses(step);
            // A call on a view or an iterator prepares that for the later ones.
            let prepares = |user: usize| match donor.program[step].parts() {
                &[Expression::Result(object), ..] => {
                    wanted[user] && !is_subject(object) && donor.program[user].uses(object)
                }
                _ => false,
            };
            wanted[step] |= step == last || (step + 1..=last).any(|user| is_used(user) || prepares(user));
        }
        let mut steps = Sequence::default();
        let mut numbers = Vec::<Option<usize>>::new();
        for (step, call) in donor.program.iter().enumerate() {
            let call = call.renumbered(&|used| numbers[used]).filter(|_| wanted[step] && !is_subject(step));
            numbers.push(if is_subject(step) {
                subjects.map(|it| it.1)
            } else {
                call.as_ref().map(|_| at + steps.program.len())
            });
            steps.classes.extend(call.as_ref().map(|_| donor.classes[step]));
            steps.program.extend(call);
        }
        base.insert(at, steps);
        base
    }
}
