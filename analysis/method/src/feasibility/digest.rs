//! What other methods may want to know of one: how it returns, what it passes, and how it leaves final fields.

use ducat_classfile::opcode::*;
use ducat_classfile::{Label, MemberRef, access};
use smallvec::{SmallVec, smallvec};

use super::body::{Body, Callee, Operation};
use super::join::Mode;
use super::pass::{Observer, Pass, Visit};
use super::project::{FieldId, LEVELS, MethodId, Project};
use super::range::{Comparison, Range};
use super::shape::Shape;
use super::state::{Assumed, Cause, Contradiction, Key, Property, State, SymbolIndex, Value};
use super::transfer::Transfer;
use super::types;
use super::writes::Writes;

/// How many instructions the pass for one digest may run.
const BUDGET: usize = 40_000;

/// The constructors of these superclasses call no method of the new object.
const DISCREET_CLASSES: [&str; 7] = [
    "java/lang/Enum",
    "java/lang/Number",
    "java/lang/Object",
    "java/lang/Record",
    "java/util/AbstractList",
    "java/util/AbstractMap",
    "java/util/AbstractSet",
];

#[derive(Default)]
pub(super) struct Digest {
    /// What holds when it returns zero, when it returns anything else, and in either case. The locals of such a state
    /// are the parameters as they were on entry, and its stack has the result.
    exits: [Option<State>; 3],
    /// What it passes to private methods, slot by slot.
    pub arguments: Vec<(MethodId, Vec<Shape>)>,
    /// For a constructor or a static initialiser: the final fields of its class, when other code can first see them.
    pub final_fields: Vec<(u16, Shape)>,
    /// For a constructor: whether other code can get at the object before it returns.
    leaks_this: bool,
}

const EITHER: usize = 2;

impl Digest {
    pub fn of(project: &Project, id: MethodId, level: usize) -> Option<Self> {
        let body = Body::of(project, id, level)?;
        let transfer = Transfer { project, body: &body };
        let method = project.method(id);
        let mut entry = body.entry();
        if method.is(access::SYNCHRONIZED) {
            entry.forget(Writes::ALL);
        }
        let is_constructor = method.name == b"<init>";
        if is_constructor {
            entry.locals.first_mut()?.is_traced = true;
        }
        let mut digester = Digester {
            transfer,
            digest: Self::default(),
            is_constructor,
            delegates: is_constructor && delegates(transfer),
            first_static_leak: if method.name == b"<clinit>" { first_static_leak(transfer) } else { 0 },
        };
        Pass::run(transfer, 0, [entry], &mut digester, &mut { BUDGET })?;
        let mut digest = digester.digest;
        let [zero, other, either] = &mut digest.exits;
        *either = zero.clone();
        if let Some(other) = other {
            add_exit(either, other);
        }
        Some(digest)
    }

    /// Takes a call to have returned, and gives its result. With `answer`, that is or is not other than zero.
    pub fn apply(
        &self,
        project: &Project,
        state: &mut State,
        operands: &[Value],
        answer: Option<bool>,
        cause: Cause,
    ) -> Result<Value, Contradiction> {
        let fits = |exit: &State| {
            exit.locals
                .iter()
                .zip(operands)
                .all(|(&theirs, &ours)| exit.range(theirs).and(state.range(ours)).is_some())
        };
        let case = match (answer, &self.exits) {
            (Some(answer), _) => usize::from(answer),
            (None, [Some(zero), Some(_), _]) if !fits(zero) => 1,
            (None, [Some(_), Some(other), _]) if !fits(other) => 0,
            (None, _) => EITHER,
        };
        let exit = self.exits[case].as_ref().ok_or(Contradiction(cause))?;
        state.forget(exit.written);
        let mut values = smallvec![None; exit.symbols.len()];
        values[0] = Some(Value::ZERO);
        Translation { project, exit, state, values, cause }.run(operands)
    }
}

fn add_exit(known: &mut Option<State>, exit: &State) {
    match known {
        Some(known) => _ = known.join(exit, Mode::Join),
        None => *known = Some(exit.clone()),
    }
}

/// Whether a constructor leaves the final fields to another of its class: it calls more of those than it has a `new` for.
fn delegates(Transfer { project, body }: Transfer) -> bool {
    let file = project.file(body.id.class);
    let mut balance = 0;
    for instruction in &body.instructions {
        let constant = instruction.constant_index().unwrap_or(0);
        let is_own_constructor = |named: MemberRef| named.owner == file.name && named.name == b"<init>";
        match instruction.opcode {
            NEW if file.pool.class_name(constant) == Ok(file.name) => balance -= 1,
            INVOKESPECIAL if file.pool.member(constant).is_ok_and(is_own_constructor) => balance += 1,
            _ => {}
        }
    }
    balance > 0
}

/// The first instruction of a static initialiser that may let other code read a constant of its class.
fn first_static_leak(Transfer { project, body }: Transfer) -> Label {
    let file = project.file(body.id.class);
    let mut supertypes = file.supertypes().filter(|name| !types::is_platform(name));
    if !supertypes
        .all(|name| project.find_from(name, body.id.class).is_some_and(|class| project.is_quiet(class)))
    {
        return 0;
    }
    // The JDK's code can call the project's only through a lambda or an object.
    let mut can_be_called_back = false;
    for (at, (instruction, step)) in body.instructions.iter().zip(&body.steps).enumerate() {
        let owner = instruction.constant_index().and_then(|constant| file.pool.member(constant).ok());
        let is_platform = owner.is_some_and(|named| types::is_platform(named.owner));
        let leaks = match step.operation {
            _ if instruction.opcode == INVOKEDYNAMIC => false,
            _ if is_platform => can_be_called_back && step.writes.overlap(Writes::READ_OF_CONSTANT),
            _ if step.writes == Writes::ALL => true,
            Operation::Call(Callee::Method(callee), _) => {
                let exit =
                    project.digest_below(callee, body.level).and_then(|digest| digest.exits[EITHER].as_ref());
                exit.is_none_or(|exit| exit.written.overlap(Writes::READ_OF_CONSTANT))
            }
            _ => false,
        };
        if leaks {
            return at;
        }
        can_be_called_back |=
            instruction.opcode == INVOKEDYNAMIC || (owner.is_some() && !is_platform && instruction.is_call());
    }
    body.steps.len()
}

struct Digester<'d> {
    transfer: Transfer<'d>,
    digest: Digest,
    is_constructor: bool,
    delegates: bool,
    first_static_leak: Label,
}

impl Observer for Digester<'_> {
    fn before(&mut self, at: Label, state: &State, _: &mut Visit) {
        let body = self.transfer.body;
        let instruction = &body.instructions[at];
        if !matches!(instruction.opcode, AASTORE | IRETURN..=INVOKEDYNAMIC | ATHROW) {
            return;
        }
        let step = &body.steps[at];
        let operands = &state.stack[state.stack.len().saturating_sub(step.effect.needs())..];
        if instruction.is_return() {
            self.note_exit(state, operands.first().copied());
        } else if instruction.is_call() && body.level == LEVELS - 1 {
            self.note_arguments(at, state, operands);
        }
        if let (Operation::Put(Key::FinalStatic(_), field), Some(&value)) = (step.operation, operands.last())
        {
            self.note_final(
                field.index,
                if at < self.first_static_leak { state.shape(value) } else { Shape::ANY },
            );
        }
        if self.is_constructor {
            let leaks = self.leaks(at, operands);
            self.digest.leaks_this |= leaks;
            if (leaks || instruction.is_return()) && !self.delegates {
                self.note_final_fields(state);
            }
        }
    }
}

impl Digester<'_> {
    fn note_exit(&mut self, state: &State, result: Option<Value>) {
        for (case, order) in [Comparison::EQUAL, Comparison::EQUAL.not()].into_iter().enumerate() {
            let result = result.unwrap_or(Value::ZERO).untraced();
            if state.comparison(result, Value::ZERO).and(order).is_none() {
                continue;
            }
            let mut exit = state.clone();
            if exit.assume(result, order, Value::ZERO, Cause::Unknown).is_ok() {
                exit.locals = state.locals[self.transfer.body.entry_values()].into();
                exit.stack = [result].into_iter().collect();
                exit.compact();
                add_exit(&mut self.digest.exits[case], &exit);
            }
        }
    }

    fn callee_at(&self, at: Label) -> Option<MemberRef<'_>> {
        let Transfer { project, body } = self.transfer;
        project.file(body.id.class).pool.member(body.instructions[at].constant_index()?).ok()
    }

    fn note_arguments(&mut self, at: Label, state: &State, operands: &[Value]) {
        let Transfer { project, body } = self.transfer;
        let callee = match body.steps[at].operation {
            Operation::Call(Callee::Method(callee), _) => Some(callee),
            _ => self.callee_at(at).and_then(|named| project.find_method(named, body.id.class)),
        };
        let Some(callee) = callee.filter(|&callee| project.method(callee).is(access::PRIVATE)) else {
            return;
        };
        let shapes = operands.iter().map(|&operand| state.shape(operand));
        match self.digest.arguments.iter_mut().find(|(known, _)| *known == callee) {
            Some((_, known)) => {
                for (known, shape) in known.iter_mut().zip(shapes) {
                    *known = known.or(shape);
                }
            }
            None => self.digest.arguments.push((callee, shapes.collect())),
        }
    }

    /// Whether an instruction of a constructor hands `this` to other code.
    fn leaks(&self, at: Label, operands: &[Value]) -> bool {
        let Transfer { project, body } = self.transfer;
        let is_discreet = match (body.instructions[at].opcode, body.steps[at].operation) {
            (GETFIELD | PUTFIELD, _) => true,
            (INVOKESPECIAL, Operation::Call(callee, _)) => self.callee_at(at).is_some_and(|named| {
                let keeps_this = match callee {
                    Callee::Method(id) => {
                        project.digest_below(id, body.level).is_some_and(|digest| !digest.leaks_this)
                    }
                    _ => DISCREET_CLASSES.iter().any(|class| class.as_bytes() == named.owner.as_bytes()),
                };
                named.name == b"<init>" && keeps_this
            }),
            _ => false,
        };
        operands.iter().skip(usize::from(is_discreet)).any(|operand| operand.is_traced)
    }

    fn note_final_fields(&mut self, state: &State) {
        let Transfer { project, body } = self.transfer;
        let this = state.locals[body.entry_values().start];
        for (index, field) in (0..).zip(&project.file(body.id.class).fields) {
            if field.is(access::FINAL) && !field.is(access::STATIC) {
                let value = state.property(Key::FinalField(FieldId { class: body.id.class, index }), this);
                self.note_final(index, value.map_or(Shape::ANY, |value| state.shape(value)));
            }
        }
    }

    fn note_final(&mut self, field: u16, shape: Shape) {
        match self.digest.final_fields.iter_mut().find(|(known, _)| *known == field) {
            Some((_, known)) => *known = known.or(shape),
            None => self.digest.final_fields.push((field, shape)),
        }
    }
}

/// Adds what a callee knows on its way out to what its caller knows.
struct Translation<'t> {
    project: &'t Project<'t>,
    exit: &'t State,
    state: &'t mut State,
    /// The caller's value for each of the callee's symbols.
    values: SmallVec<[Option<Value>; 12]>,
    cause: Cause,
}

impl Translation<'_> {
    fn run(mut self, operands: &[Value]) -> Result<Value, Contradiction> {
        let exit = self.exit;
        for (&theirs, &ours) in exit.locals.iter().zip(operands) {
            self.bind(theirs, ours)?;
        }
        // The result may be a field that the caller already knows, and may have properties of its own.
        let mut later = SmallVec::<[&Property; 8]>::new();
        for property in &exit.properties {
            if !self.add_property(property)? {
                later.push(property);
            }
        }
        let result = self.value(exit.stack[0]);
        for property in later {
            self.add_property(property)?;
        }
        let known = |symbol: SymbolIndex| self.values[symbol as usize];
        for bound in &exit.bounds {
            if let Some((left, right)) = known(bound.left).zip(known(bound.right)) {
                self.state.assume_difference(left, right, bound.by.into(), self.cause)?;
            }
        }
        for excluded in &exit.exclusions {
            let right = known(excluded.right).and_then(|right| right.plus(excluded.by));
            if let Some((left, right)) = known(excluded.left).zip(right) {
                self.state.assume(left, Comparison::EQUAL.not(), right, self.cause)?;
            }
        }
        Ok(result)
    }

    fn known(&self, theirs: Value) -> Option<Value> {
        self.values[theirs.symbol as usize]?.plus(theirs.offset)
    }

    fn value(&mut self, theirs: Value) -> Value {
        if let Some(known) = self.known(theirs) {
            return known;
        }
        let shape = Shape { range: self.exit.range(theirs), class: self.exit.class(theirs), length: None };
        let is_news = ![Range::REFERENCE, Range::INT, Range::LENGTH, Range::BOOLEAN].contains(&shape.range);
        let ours = self.state.fresh(shape, if is_news { self.cause } else { Cause::Unknown });
        self.remember(theirs, ours);
        ours
    }

    fn remember(&mut self, theirs: Value, ours: Value) {
        let value = &mut self.values[theirs.symbol as usize];
        *value = value.or(theirs.offset.checked_neg().and_then(|back| ours.plus(back)));
    }

    fn bind(&mut self, theirs: Value, ours: Value) -> Assumed {
        if let Some(known) = self.known(theirs) {
            return self.state.assume(ours, Comparison::EQUAL, known, self.cause);
        }
        self.remember(theirs, ours);
        self.state.narrow(ours, self.exit.range(theirs), self.cause)
    }

    /// Tells whether the caller has its operands.
    fn add_property(&mut self, property: &Property) -> Result<bool, Contradiction> {
        let [Some(first), Some(second)] = property.operands.map(|operand| self.known(operand)) else {
            return Ok(false);
        };
        let key = if property.key == Key::Size { self.state.size_key(first) } else { property.key };
        let known = self.state.property_of_both(key, [first, second]);
        if let Key::IsInstance(class) = key {
            let answer = self.state.test_class(self.project, first, class);
            self.bind(property.value, answer)?;
        } else if key.needs_object() && self.state.range(first).has(0) {
            // It holds only for an object, so it must tell nothing of any other value.
            if known.is_none() && first.symbol != 0 {
                let shape = Shape { length: None, ..self.exit.shape(property.value) };
                self.state.ask(key, first, shape, self.cause);
            }
        } else if let Some(ours) = known {
            self.bind(property.value, ours)?;
        } else {
            let ours = self.value(property.value);
            self.state.set_property_of_both(key, [first, second], ours);
        }
        Ok(true)
    }
}
