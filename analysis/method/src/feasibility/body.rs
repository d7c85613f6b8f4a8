//! Looks at each instruction of a method once, before the passes run it many times.

use ducat_classfile::opcode::*;
use ducat_classfile::stack::{Effect, needs_linking};
use ducat_classfile::{Code, Constant, Instruction, Label, MemberRef, Operand, access, descriptor};

use super::contracts::Contract;
use super::enum_switches::{self, Cases};
use super::project::{self, FieldId, LEVELS, MethodId, Project};
use super::range::Range;
use super::shape::{ClassKey, Shape};
use super::slots::Slots;
use super::state::{Cause, Key, State, Value};
use super::types::{self, STRING};
use super::writes::Writes;
use crate::flow::Graph;
use crate::nullness::is_marked;
use crate::values::name_hash;
use crate::{Language, reified};

/// A method as the passes see it. It borrows nothing from its class.
pub(super) struct Body {
    pub id: MethodId,
    /// That of the facts which it may use of other methods.
    pub level: usize,
    pub instructions: Vec<Instruction>,
    pub steps: Vec<Step>,
    pub graph: Graph,
    /// The start of each handler in the exception table.
    pub handlers: Vec<Label>,
    pub slots: Slots,
    switches: Vec<Cases>,
    /// The labels at which a coroutine resumes, in order. No pass goes there, so it sees the method as it is written.
    pub resumptions: Vec<Label>,
    max_locals: usize,
    /// One for each slot.
    parameters: Vec<Shape>,
}

pub(super) struct Step {
    pub operation: Operation,
    pub effect: Effect,
    /// What other code that it runs may write, or another thread that it waits for.
    pub writes: Writes,
    /// Whether it calls a method of a string, and so shows that its first operand is one.
    pub is_on_string: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Operation {
    Constant(i64),
    /// It gives a new value of this shape, if it gives any.
    Fresh(Shape),
    Load(u16),
    Store(u16),
    Increment(u16, i16),
    Arithmetic,
    /// It stands between the constant of an enum and the switch over that.
    LastOperand,
    ArrayLoad(Range),
    ArrayStore,
    ArrayLength,
    NewArray,
    Cast(ClassKey),
    IsInstance(ClassKey),
    Get(Key, Shape),
    Put(Key, FieldId),
    Call(Callee, Shape),
}

#[derive(Clone, Copy)]
pub(super) enum Callee {
    Contract(Contract),
    /// A method of the project that no other can stand in for.
    Method(MethodId),
    Unknown,
}

impl Body {
    /// `None` for a method that has no code, or whose code is malformed.
    pub fn of(project: &Project, id: MethodId, level: usize) -> Option<Self> {
        let file = project.file(id.class);
        let method = project.method(id);
        let code = Code::of(file, method).ok()??;
        let graph = Graph::of_code(&code).ok()?;
        let mut steps = Vec::with_capacity(code.instructions.len());
        for block in &graph.blocks {
            // Little is to be proved of the code that makes an exception, so its callees are not looked into.
            let throws = code.instructions[block.last()].opcode == ATHROW;
            let reader = Reader { project, id, level: if throws { 0 } else { level } };
            for instruction in &code.instructions[block.labels.clone()] {
                steps.push(reader.step(instruction)?);
            }
        }
        for (at, step) in steps.iter_mut().enumerate() {
            if reified::is_placeholder(file, &code.instructions, at) {
                step.operation = Operation::Fresh(Shape::ANY);
            }
        }
        let switches = enum_switches::switches(project, id.class, &code.instructions, &graph);
        for cases in &switches {
            for step in &mut steps[cases.ordinal.unwrap_or(cases.at)..cases.at] {
                step.operation = Operation::LastOperand;
                step.writes = Writes::NONE;
            }
        }
        let mut parameters = Vec::new();
        if !method.is(access::STATIC) {
            parameters.push(Shape::OBJECT);
        }
        for declared in descriptor::parameters(method.descriptor) {
            parameters.extend(std::iter::repeat_n(
                project.shape_of_type(declared),
                descriptor::slots(declared).into(),
            ));
        }
        let used =
            code.instructions.iter().filter_map(|instruction| Some(usize::from(instruction.slot()?) + 1));
        let handlers: Vec<_> = code.handlers.iter().map(|handler| handler.target).collect();
        Some(Self {
            id,
            level,
            steps,
            switches,
            slots: Slots::of(&code.instructions, &graph, &handlers),
            graph,
            handlers,
            resumptions: Vec::new(),
            max_locals: used.max().unwrap_or(0).max(parameters.len()),
            parameters,
            instructions: code.instructions,
        })
    }

    /// A method as a proof about it sees it, with all that is known of the others.
    pub fn to_prove(project: &Project, id: MethodId, resumptions: Vec<Label>) -> Option<Self> {
        Some(Self { resumptions, ..Self::of(project, id, LEVELS)? })
    }

    /// What holds on entry, whoever calls.
    pub fn entry(&self) -> State {
        let mut state = State::with_locals(self.max_locals + self.parameters.len());
        for (slot, &shape) in self.parameters.iter().enumerate() {
            let value = state.fresh(shape, Cause::Unknown);
            state.locals[slot] = value;
            state.locals[self.max_locals + slot] = value;
        }
        state
    }

    /// The cases of an instruction that is a switch.
    pub fn cases_at(&self, at: Label) -> Option<&Cases> {
        Some(&self.switches[self.switches.binary_search_by_key(&at, |cases| cases.at).ok()?])
    }

    /// The positions in a state's locals at which the parameters keep their values from the entry.
    pub fn entry_values(&self) -> std::ops::Range<usize> {
        self.max_locals..self.max_locals + self.parameters.len()
    }

    /// Sets the locals to zero that nothing reads from the start of a block on.
    pub fn clear_dead_locals(&self, state: &mut State, start: Label) {
        let block = self.graph.index_at(start);
        for (slot, value) in state.locals[..self.max_locals].iter_mut().enumerate() {
            if !self.slots.is_live(block, slot) {
                *value = Value::ZERO;
            }
        }
    }
}

struct Reader<'r, 'a> {
    project: &'r Project<'a>,
    id: MethodId,
    level: usize,
}

impl Reader<'_, '_> {
    fn step(&self, instruction: &Instruction) -> Option<Step> {
        let pool = &self.project.file(self.id.class).pool;
        let effect = Effect::of(instruction, pool).ok()?;
        let opcode = instruction.opcode;
        let constant = instruction.constant_index().unwrap_or(0);
        let class = || Some(name_hash(pool.class_name(constant).ok()?));
        let mut writes = Writes::NONE;
        let operation = match opcode {
            _ if let Some(number) = instruction.small_int() => Operation::Constant(number.into()),
            ACONST_NULL | LCONST_0 => Operation::Constant(0),
            LCONST_1 => Operation::Constant(1),
            LDC | LDC2_W => match pool.get(constant) {
                Constant::Integer(number) => Operation::Constant(number.into()),
                Constant::Long(bits) => Operation::Constant(bits as i64),
                Constant::String(text) => {
                    Operation::Fresh(shape_of_literal(self.project, pool.utf8(text).ok()?))
                }
                Constant::Class(_) => {
                    Operation::Fresh(self.project.shape_of_type(b"Ljava/lang/Class;").not_null())
                }
                other => {
                    writes = if needs_linking(other) { Writes::ALL } else { writes };
                    Operation::Fresh(Shape::ANY)
                }
            },
            ILOAD..=ALOAD => Operation::Load(instruction.slot()?),
            ISTORE..=ASTORE => Operation::Store(instruction.slot()?),
            IINC if let Operand::Increment { slot, by } = instruction.operand => {
                Operation::Increment(slot, by)
            }
            IADD..=DCMPG => Operation::Arithmetic,
            IALOAD => Operation::ArrayLoad(Range::INT),
            AALOAD => Operation::ArrayLoad(Range::REFERENCE),
            BALOAD => Operation::ArrayLoad(Range::BYTE),
            CALOAD => Operation::ArrayLoad(Range::CHARACTER),
            SALOAD => Operation::ArrayLoad(Range::SHORT),
            LALOAD..=DALOAD => Operation::ArrayLoad(Range::ANY),
            IASTORE..=SASTORE => {
                writes = Writes::SIZES;
                Operation::ArrayStore
            }
            ARRAYLENGTH => Operation::ArrayLength,
            NEWARRAY | ANEWARRAY => Operation::NewArray,
            MULTIANEWARRAY => Operation::Fresh(Shape::OBJECT),
            NEW => {
                let name = pool.class_name(constant).ok()?;
                if !types::is_platform(name) {
                    writes = self.of_initialising(self.project.find_from(name, self.id.class));
                }
                Operation::Fresh(Shape { class: class(), ..Shape::OBJECT })
            }
            CHECKCAST => Operation::Cast(class()?),
            INSTANCEOF => Operation::IsInstance(class()?),
            GETSTATIC..=PUTFIELD => return Some(self.access(opcode, pool.member(constant).ok()?, effect)),
            INVOKEVIRTUAL..=INVOKEDYNAMIC => return self.call(opcode, constant, effect),
            MONITORENTER | MONITOREXIT => {
                writes = Writes::ALL;
                Operation::Fresh(Shape::ANY)
            }
            _ => Operation::Fresh(Shape::ANY),
        };
        Some(Step { operation, effect, writes, is_on_string: false })
    }

    /// What the first use of a class may write.
    fn of_initialising(&self, class: Option<u32>) -> Writes {
        let is_quiet = class.is_some_and(|class| class == self.id.class || self.project.is_quiet(class));
        if is_quiet { Writes::NONE } else { Writes::ALL }
    }

    fn access(&self, opcode: u8, named: MemberRef, effect: Effect) -> Step {
        let project = self.project;
        let declared = project.shape_of_type(named.descriptor);
        // A library's field may be volatile.
        let found = project.find_field(named, self.id.class);
        let Some(id) = found.filter(|&id| !project.field(id).is(access::VOLATILE)) else {
            return Step {
                operation: Operation::Fresh(declared),
                effect,
                writes: Writes::ALL,
                is_on_string: false,
            };
        };
        let is_static = matches!(opcode, GETSTATIC | PUTSTATIC);
        let mut writes = if is_static { self.of_initialising(Some(id.class)) } else { Writes::NONE };
        let key = match (is_static, project.is_final(id)) {
            (false, false) => Key::Field(id),
            (false, true) => Key::FinalField(id),
            (true, false) => Key::Static(id),
            (true, true) => Key::FinalStatic(id),
        };
        let name = project.method(self.id).name;
        let is_being_set = id.class == self.id.class && (name == b"<clinit>" || name == b"<init>");
        let operation = match key {
            _ if matches!(opcode, PUTFIELD | PUTSTATIC) => Operation::Put(key, id),
            Key::FinalStatic(_) if project.field(id).is(access::ENUM) && !is_being_set => {
                Operation::Constant(id.number())
            }
            Key::FinalStatic(_) | Key::FinalField(_) => {
                writes = if is_static { writes.or(Writes::READ_OF_CONSTANT) } else { writes };
                let known = if is_being_set { None } else { project.shape_of_final(id, self.level) };
                let known = known.filter(|known| declared.range.includes(known.range));
                Operation::Get(
                    key,
                    known.map_or(declared, |known| Shape { class: known.class.or(declared.class), ..known }),
                )
            }
            _ => Operation::Get(key, declared),
        };
        Step { operation, effect, writes, is_on_string: false }
    }

    fn call(&self, opcode: u8, constant: u16, effect: Effect) -> Option<Step> {
        let project = self.project;
        let named = project.file(self.id.class).pool.member(constant).ok()?;
        let mut declared = project.shape_of_type(descriptor::result(named.descriptor).ok()?);
        let (callee, writes) = if opcode == INVOKEDYNAMIC {
            if named.name.starts_with(b"makeConcat") {
                declared = declared.not_null();
            }
            (Callee::Unknown, Writes::ALL)
        } else if let Some((contract, writes)) = Contract::of(opcode, named) {
            (Callee::Contract(contract), writes)
        } else if let Some(target) = project.only_target(opcode, named, self.id.class)
            && project.summary(target, self.level).is_some()
        {
            let is_first_use = opcode == INVOKESTATIC;
            (
                Callee::Method(target),
                if is_first_use { self.of_initialising(Some(target.class)) } else { Writes::NONE },
            )
        } else {
            (Callee::Unknown, Writes::ALL)
        };
        if declared.range == Range::REFERENCE && self.has_non_null_type(named, constant) {
            declared = declared.not_null();
        }
        let is_on_string = opcode == INVOKEVIRTUAL && named.owner == b"java/lang/String";
        Some(Step { operation: Operation::Call(callee, declared), effect, writes, is_on_string })
    }

    /// Whether Kotlin's types say so of a callee's result. That of a suspending function may be what a value class wraps.
    fn has_non_null_type(&self, named: MemberRef, constant: u16) -> bool {
        let project = self.project;
        if project.language(self.id.class) != Language::Kotlin || project::is_suspending(named.descriptor) {
            return false;
        }
        project.is_never_null_in_library(self.id.class, constant)
            || project.find_method(named, self.id.class).is_some_and(|target| {
                project.language(target.class) == Language::Kotlin
                    && is_marked(project.file(target.class), project.method(target))
            })
    }
}

/// Modified UTF-8 has one leading byte for each `char`.
fn shape_of_literal(project: &Project, text: &[u8]) -> Shape {
    let length = text.iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
    let range = Range::exactly(project.number_of_literal(text));
    Shape { range, class: Some(*STRING), length: Some(Range::exactly(length as i64)) }
}
