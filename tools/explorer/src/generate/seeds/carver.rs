//! Carves a program out of a test's bytecode, by running that on symbolic values.
//!
//! It takes one path: no conditional jump, and each loop once. The test's own helpers are run in place, and so is a
//! lambda that is handed to a library, as to `assertThrows`. A call that is [permitted](super::permits) becomes a step.
//! Any other gives an unknown value, in whose place a later step gets a sample. So assertions vanish, and a mock or
//! an injected field becomes an object that the explorer can make.

use ducat_classfile::interpreter::Locals;
use ducat_classfile::opcode::*;
use ducat_classfile::stack::{Effect, OperandStack};
use ducat_classfile::{
    ClassFile, ClassName, ClassSet, Code, Constant, Instruction, Member, MemberRef, Operand, access,
    descriptor, display, handle,
};
use index_vec::{IndexVec, define_index_type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::permits::Permits;
use crate::executor::Observe;
use crate::expression::{Expression, Program};
use crate::types::{OperandType, OperationId, OperationKind, Primitive, TypeId};
use crate::{Explorer, Result};

const MAX_STEPS: usize = 60;
const MAX_ELEMENTS: u64 = 64;
const MAX_TEXT_LENGTH: usize = 300;

/// How deep helpers are run in place, and how many instructions one test may take with them.
const MAX_DEPTH: usize = 4;
const MAX_INSTRUCTIONS: usize = 20_000;

/// In the order of `newarray`'s operands, which start at 4.
const ARRAY_ELEMENTS: [&str; 8] = ["boolean", "char", "float", "double", "byte", "short", "int", "long"];

define_index_type! {
    struct ValueId = u32;
    DEFAULT = ValueId::from_raw_unchecked(0);
}

#[derive(Clone)]
enum Value<'a> {
    /// Also an object whose constructor has not been called yet.
    Unknown,
    /// The object of the test class.
    This,
    Known(Expression),
    Array(TypeId, Vec<ValueId>),
    /// The kind of its handle, what that calls, and the captured values.
    Lambda(u8, MemberRef<'a>, Vec<ValueId>),
}

pub struct Carver<'c, 'a> {
    pub program: Program,
    explorer: &'c mut Explorer,
    tests: &'c ClassSet<'a>,
    permits: &'c Permits,
    test_class: &'c ClassFile<'a>,
    /// The first stands for a local that was never set, and stays unknown.
    values: IndexVec<ValueId, Value<'a>>,
    /// The fields of the test's object by their names, and static fields by their classes too.
    fields: FxHashMap<(&'a ClassName, &'a [u8]), ValueId>,
    initialised: FxHashSet<&'a ClassName>,
    depth: usize,
    instruction_count: usize,
}

impl<'c, 'a> Carver<'c, 'a> {
    pub fn new(
        explorer: &'c mut Explorer,
        tests: &'c ClassSet<'a>,
        permits: &'c Permits,
        test_class: &'c ClassFile<'a>,
    ) -> Self {
        Self {
            program: Vec::new(),
            explorer,
            tests,
            permits,
            test_class,
            values: IndexVec::from_vec(vec![Value::Unknown]),
            fields: FxHashMap::default(),
            initialised: FxHashSet::default(),
            depth: 0,
            instruction_count: 0,
        }
    }

    /// Runs a method of the test class with unknown arguments.
    pub fn run_as_framework(&mut self, class: &ClassFile<'a>, method: &Member<'a>) -> Result<()> {
        let mut arguments = Vec::new();
        if !method.is(access::STATIC) {
            arguments.push(self.values.push(Value::This));
        }
        arguments.extend(descriptor::parameters(method.descriptor).iter().map(|_| self.unknown()));
        self.run(class, method, &arguments).map(drop)
    }

    fn unknown(&mut self) -> ValueId {
        self.values.push(Value::Unknown)
    }

    fn known(&mut self, expression: Expression) -> ValueId {
        self.values.push(Value::Known(expression))
    }

    /// Gives the method's result. The receiver is the first of `arguments`.
    fn run(&mut self, class: &ClassFile<'a>, method: &Member<'a>, arguments: &[ValueId]) -> Result<ValueId> {
        let code = Code::of(class, method).ok().flatten().filter(|_| self.depth < MAX_DEPTH);
        let Some(code) = code else { return Ok(self.unknown()) };
        let widths = slot_widths(method.descriptor, !method.is(access::STATIC));
        let slots =
            arguments.iter().zip(widths).flat_map(|(&value, width)| std::iter::repeat_n(value, width));
        self.depth += 1;
        let result = self.run_code(class, &code, slots.collect())?;
        self.depth -= 1;
        Ok(result.unwrap_or_else(|| self.unknown()))
    }

    fn run_code(
        &mut self,
        class: &ClassFile<'a>,
        code: &Code<'a>,
        mut locals: Locals<ValueId>,
    ) -> Result<Option<ValueId>> {
        let mut stack = OperandStack::default();
        let mut at = 0;
        while let Some(instruction) = code.instructions.get(at)
            && self.program.len() < MAX_STEPS
            && self.instruction_count < MAX_INSTRUCTIONS
            && let Ok(effect) = Effect::of(instruction, &class.pool)
            && let Ok((_, operands)) = stack.split_for(instruction, effect)
        {
            self.instruction_count += 1;
            let operands = operands.to_vec();
            if instruction.is_return() || instruction.opcode == ATHROW {
                return Ok(operands.first().copied().filter(|_| instruction.is_return()));
            }
            let result = match instruction.slot() {
                Some(slot) if instruction.is_load() => locals.get(slot),
                Some(slot) => {
                    let stored = operands.first().copied().unwrap_or_else(|| self.unknown());
                    locals.set(slot, stored);
                    stored
                }
                None => self.step(class, instruction, &operands)?.unwrap_or_else(|| self.unknown()),
            };
            stack.apply(effect, result);
            let target = if instruction.falls_through() { None } else { instruction.targets().min() };
            at = target.unwrap_or_default().max(at + 1);
        }
        Ok(None)
    }

    /// The result of an instruction, if that is known.
    fn step(
        &mut self,
        class: &ClassFile<'a>,
        instruction: &Instruction,
        slots: &[ValueId],
    ) -> Result<Option<ValueId>> {
        let index = instruction.constant_index().unwrap_or_default();
        if let Some(constant) = self.constant(class, instruction)? {
            return Ok(Some(self.known(constant)));
        }
        Ok(match (instruction.opcode, class.pool.member(index)) {
            (CHECKCAST | I2L..=I2S, _) => Some(slots[0]),
            (NEWARRAY | ANEWARRAY, _) => self.new_array(class, instruction, slots[0]),
            (IASTORE..=SASTORE, _) => {
                if let Some(position) = self.whole_number(slots[1])
                    && let Value::Array(_, elements) = &mut self.values[slots[0]]
                    && let Some(element) = elements.get_mut(position as usize)
                {
                    *element = slots[2];
                }
                None
            }
            (GETSTATIC..=PUTFIELD, Ok(field)) => self.access(instruction.opcode, field, slots)?,
            (INVOKEDYNAMIC, Ok(site)) => {
                let bootstraps = class.bootstraps();
                let lambda =
                    class.bootstrap_at(&bootstraps, index).and_then(|bootstrap| bootstrap.lambda(class));
                let captured = values_in(slots, site.descriptor, false);
                lambda.map(|(kind, body)| self.values.push(Value::Lambda(kind, body, captured)))
            }
            (INVOKEVIRTUAL..=INVOKEINTERFACE, Ok(callee)) => {
                let arguments = values_in(slots, callee.descriptor, instruction.opcode != INVOKESTATIC);
                self.call(instruction.opcode, callee, &arguments)?
            }
            _ => None,
        })
    }

    fn constant(&mut self, class: &ClassFile<'a>, instruction: &Instruction) -> Result<Option<Expression>> {
        let small =
            |primitive, first: u8| Some(Expression::whole(primitive, (instruction.opcode - first).into()));
        Ok(match instruction.opcode {
            ACONST_NULL => Some(Expression::Null),
            LCONST_0..=LCONST_1 => small(Primitive::Long, LCONST_0),
            FCONST_0..=FCONST_2 => small(Primitive::Float, FCONST_0),
            DCONST_0..=DCONST_1 => small(Primitive::Double, DCONST_0),
            LDC..=LDC2_W => self.pooled(class, instruction.constant_index().unwrap_or_default())?,
            _ => instruction.small_int().map(|value| Expression::whole(Primitive::Int, value.into())),
        })
    }

    fn pooled(&mut self, class: &ClassFile<'a>, index: u16) -> Result<Option<Expression>> {
        Ok(match class.pool.get(index) {
            Constant::Integer(value) => Some(Expression::whole(Primitive::Int, value.into())),
            Constant::Long(bits) => Some(Expression::Number(Primitive::Long, bits)),
            Constant::Float(bits) => Some(Expression::real(Primitive::Float, f32::from_bits(bits).into())),
            Constant::Double(bits) => Some(Expression::Number(Primitive::Double, bits)),
            Constant::String(text) => {
                let text = display(class.pool.utf8(text).unwrap_or_default());
                let is_allowed =
                    text.len() <= MAX_TEXT_LENGTH && self.permits.allows_text(&text, self.explorer);
                is_allowed.then(|| Expression::Text((&*text).into()))
            }
            Constant::Class(_) => {
                let Some(id) = self.type_at(class, index) else { return Ok(None) };
                self.explorer.describe(id)?.is_accessible.then_some(Expression::Class(id))
            }
            _ => None,
        })
    }

    /// `None` for an array type.
    fn type_at(&mut self, class: &ClassFile<'a>, index: u16) -> Option<TypeId> {
        let name = class.pool.class_name(index).ok().filter(|name| !name.is_array())?;
        Some(self.explorer.executor.types.id(&name.dotted()))
    }

    fn whole_number(&self, value: ValueId) -> Option<u64> {
        match self.values[value] {
            Value::Known(Expression::Number(Primitive::Int, bits)) => Some(bits),
            _ => None,
        }
    }

    fn new_array(
        &mut self,
        class: &ClassFile<'a>,
        instruction: &Instruction,
        length: ValueId,
    ) -> Option<ValueId> {
        let length = self.whole_number(length).filter(|&length| length <= MAX_ELEMENTS)?;
        let element = match instruction.operand {
            Operand::Int(code) => {
                self.explorer.executor.types.id(ARRAY_ELEMENTS.get(usize::try_from(code - 4).ok()?)?)
            }
            _ => self.type_at(class, instruction.constant_index()?)?,
        };
        let zero = self
            .known(element.primitive().map_or(Expression::Null, |primitive| Expression::whole(primitive, 0)));
        let array = self.explorer.executor.types.array_of(element);
        Some(self.values.push(Value::Array(array, vec![zero; length as usize])))
    }

    fn access(&mut self, opcode: u8, field: MemberRef<'a>, slots: &[ValueId]) -> Result<Option<ValueId>> {
        let tests = self.tests;
        let key = match (opcode, tests.resolve(field)) {
            (GETSTATIC | PUTSTATIC, Some((class, member))) if !member.is(access::ENUM) => {
                if self.initialised.insert(class.name)
                    && let Some(initialiser) = class.method(b"<clinit>", b"()V")
                {
                    self.run(class, initialiser, &[])?;
                }
                (class.name, field.name)
            }
            (GETSTATIC, _) => {
                let constant = self.operation(field)?;
                return Ok(constant.map(|id| self.known(Expression::Call(id, Vec::new()))));
            }
            (GETFIELD | PUTFIELD, _) if matches!(self.values[slots[0]], Value::This) => {
                (ClassName::NONE, field.name)
            }
            _ => return Ok(None),
        };
        if matches!(opcode, PUTSTATIC | PUTFIELD) {
            self.fields.insert(key, slots[slots.len() - 1]);
        }
        Ok(Some(*self.fields.entry(key).or_insert_with(|| self.values.push(Value::Unknown))))
    }

    /// The operation for a method or a static field, if a generated test may use it.
    fn operation(&mut self, member: MemberRef) -> Result<Option<OperationId>> {
        let class = member.owner.dotted();
        let name = display(member.name);
        let descriptor = if member.is_method() { display(member.descriptor) } else { "".into() };
        if !self.permits.allows_member(&class, &name, &descriptor, self.explorer) {
            return Ok(None);
        }
        let description = self.explorer.describe_named(&class)?;
        let is_it = |&id: &OperationId| {
            let operation = &self.explorer.types()[id];
            let can_be_called = operation.kind != OperationKind::Constructor || !description.lacks_plain_new;
            operation.name == name
                && operation.descriptor == descriptor
                && operation.is_accessible
                && can_be_called
                && operation.kind != OperationKind::Injection
        };
        Ok(description.operations.iter().copied().find(is_it).filter(|_| description.is_accessible))
    }

    fn call(&mut self, opcode: u8, callee: MemberRef<'a>, arguments: &[ValueId]) -> Result<Option<ValueId>> {
        let is_on_test = opcode != INVOKESTATIC
            && arguments.first().is_some_and(|&first| matches!(self.values[first], Value::This));
        let owner = if is_on_test && opcode != INVOKESPECIAL { self.test_class.name } else { callee.owner };
        let tests = self.tests;
        if (is_on_test || opcode == INVOKESTATIC)
            && let Some((class, helper)) = tests.resolve(MemberRef { owner, ..callee })
        {
            return self.run(class, helper, arguments).map(Some);
        }
        if let Some(converted) = self.conversion(callee, arguments) {
            return Ok(Some(converted));
        }
        if !is_on_test
            && let Some(id) = self.operation(callee)?
            && let Some(result) = self.add_step(id, arguments)?
        {
            return Ok(Some(result));
        }
        if !is_on_test && let Some(result) = self.call_with_defaults(callee, arguments)? {
            return Ok(Some(result));
        }
        for &argument in arguments {
            if let Value::Lambda(kind, body, mut captured) = self.values[argument].clone()
                && kind != handle::CONSTRUCTOR
            {
                let count =
                    descriptor::parameters(body.descriptor).len() + usize::from(kind != handle::STATIC);
                captured.resize_with(count, || self.unknown());
                let opcode = match kind {
                    handle::STATIC => INVOKESTATIC,
                    handle::SPECIAL => INVOKESPECIAL,
                    _ => INVOKEVIRTUAL,
                };
                // It is run once, and so never by itself.
                self.values[argument] = Value::Unknown;
                self.call(opcode, body, &captured)?;
            }
        }
        Ok(None)
    }

    /// Kotlin fills in default arguments in a method that Java cannot call. Its last two parameters are a mask of
    /// the arguments that are left out, and a marker. The step calls the function itself, with samples for those.
    fn call_with_defaults(&mut self, callee: MemberRef, arguments: &[ValueId]) -> Result<Option<ValueId>> {
        let parameters = descriptor::parameters(callee.descriptor);
        let (&[ref declared @ .., b"I", marker], &[ref given @ .., mask, _]) = (&parameters[..], arguments)
        else {
            return Ok(None);
        };
        let name = match callee.name.strip_suffix(b"$default") {
            Some(name) => name,
            None if marker.ends_with(b"/DefaultConstructorMarker;") => callee.name,
            None => return Ok(None),
        };
        let result = descriptor::result(callee.descriptor).unwrap_or_default();
        // The first parameter is the receiver, if the function is a member.
        for declared in [declared, declared.get(1..).unwrap_or_default()] {
            let descriptor = [b"(", &declared.concat()[..], b")", result].concat();
            if let Some(id) = self.operation(MemberRef { name, descriptor: &descriptor, ..callee })? {
                let mask = self.whole_number(mask).unwrap_or_default();
                let mut given = given.to_vec();
                let first = given.len() - declared.len();
                for position in (0..declared.len().min(32)).filter(|position| mask & 1 << position != 0) {
                    given[first + position] = self.unknown();
                }
                return self.add_step(id, &given);
            }
        }
        Ok(None)
    }

    /// Boxing and unboxing need no step.
    fn conversion(&mut self, callee: MemberRef, arguments: &[ValueId]) -> Option<ValueId> {
        let &[only] = arguments else { return None };
        let primitive = self.explorer.executor.types.id(&callee.owner.dotted()).unboxed()?;
        let boxes = callee.name == b"valueOf" && callee.descriptor.get(1) == Some(&primitive.descriptor());
        if !boxes && !callee.name.ends_with(b"Value") {
            return None;
        }
        Some(match &self.values[only] {
            Value::Known(number @ Expression::Number(..)) => self.known(converted(number, primitive.class())),
            _ => only,
        })
    }

    /// Gives the step's result. `None` if an operand is missing.
    fn add_step(&mut self, id: OperationId, arguments: &[ValueId]) -> Result<Option<ValueId>> {
        let operation = self.explorer.types()[id].clone();
        let is_constructor = operation.kind == OperationKind::Constructor;
        let given = &arguments[usize::from(is_constructor)..];
        let is_of_jdk = self.explorer.describe(operation.owner)?.is_jdk;
        // The JDK's calls on made-up values would only add noise.
        if given.len() != operation.operands.len()
            || is_of_jdk && given.iter().any(|&value| matches!(self.values[value], Value::Unknown))
        {
            return Ok(None);
        }
        let mut operands = Vec::new();
        for (&value, wanted) in given.iter().zip(&operation.operands) {
            let Some(operand) = self.operand(value, wanted)? else { return Ok(None) };
            operands.push(operand);
        }
        let call = Expression::Call(id, operands);
        if operation.owner == TypeId::STRING
            && !is_constructor
            && let Some(literal) = self.folded(&call)?
        {
            return Ok(Some(self.known(literal)));
        }
        let result = Expression::Result(self.program.len());
        self.program.push(call);
        if is_constructor && arguments[0] != ValueId::default() {
            self.values[arguments[0]] = Value::Known(result.clone());
        }
        Ok(Some(self.known(result)))
    }

    /// The result of a call on literals, such as `"a b".split(" ")`. The search can change that more finely.
    fn folded(&mut self, call: &Expression) -> Result<Option<Expression>> {
        if call.has(&|part| matches!(part, Expression::Result(_))) {
            return Ok(None);
        }
        let mut trial =
            self.explorer.executor.run_each(std::slice::from_ref(call), Observe::VALUES)?.remove(0);
        let Some(text) = trial.steps.pop().filter(|step| !step.threw).and_then(|step| step.value) else {
            return Ok(None);
        };
        let literal = self.explorer.parse(&text, TypeId::OBJECT)?.ok();
        let is_refused = |part: &Expression| matches!(part, Expression::Text(text) if !self.permits.allows_text(text, self.explorer));
        Ok(literal.filter(|literal| !literal.has(&is_refused)))
    }

    /// An unknown object gets a step that makes a sample, and is that object from then on.
    fn operand(&mut self, value: ValueId, wanted: &OperandType) -> Result<Option<Expression>> {
        let samples = self.explorer.samples(wanted)?;
        match self.values[value].clone() {
            _ if samples.is_given => {}
            Value::Known(expression) => return Ok(Some(converted(&expression, wanted.class))),
            Value::Array(class, elements) => {
                let element_type = self.explorer.types().element_of(class).unwrap_or(TypeId::OBJECT).into();
                // An array may hold itself.
                let array = std::mem::replace(&mut self.values[value], Value::Unknown);
                let elements: Result<Option<Vec<_>>> =
                    elements.into_iter().map(|element| self.operand(element, &element_type)).collect();
                self.values[value] = array;
                return Ok(elements?.map(|elements| Expression::Array(class, elements)));
            }
            Value::Unknown | Value::This | Value::Lambda(..) => {}
        }
        let Some(sample) = samples.all.first().cloned() else { return Ok(None) };
        let is_unknown = matches!(self.values[value], Value::Unknown) && value != ValueId::default();
        let is_made =
            sample.operation().is_some_and(|id| self.explorer.types()[id].kind != OperationKind::Constant);
        if !is_unknown || !is_made {
            return Ok(Some(sample));
        }
        let result = Expression::Result(self.program.len());
        self.program.push(sample);
        self.values[value] = Value::Known(result.clone());
        Ok(Some(result))
    }
}

/// Bytecode has an `int` for every smaller type.
fn converted(value: &Expression, wanted: TypeId) -> Expression {
    match (value, wanted.primitive()) {
        (&Expression::Number(from, bits), Some(to)) if !from.is_real() => Expression::whole(to, bits as i64),
        (&Expression::Number(_, bits), Some(to)) if to.is_real() => {
            Expression::real(to, f64::from_bits(bits))
        }
        _ => value.clone(),
    }
}

/// How many slots the receiver and each parameter take.
fn slot_widths(method_descriptor: &[u8], has_receiver: bool) -> impl Iterator<Item = usize> {
    let parameters = descriptor::parameters(method_descriptor).into_iter();
    has_receiver
        .then_some(1)
        .into_iter()
        .chain(parameters.map(|parameter| descriptor::slots(parameter).into()))
}

/// One value for each argument among the slots of a call.
fn values_in(mut slots: &[ValueId], method_descriptor: &[u8], has_receiver: bool) -> Vec<ValueId> {
    let first_of_each = slot_widths(method_descriptor, has_receiver)
        .map_while(|width| slots.split_off(..width)?.first().copied());
    first_of_each.collect()
}
