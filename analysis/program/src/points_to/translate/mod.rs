//! Turns bytecode into statements. Each instruction that makes a reference gets a variable, so that a reused local
//! or stack slot mixes nothing up.

mod dynamic;
mod members;
mod values;

use ducat_classfile::descriptor::{slots, visit_parameters};
use ducat_classfile::opcode::*;
use ducat_classfile::{Bootstrap, ClassFile, Code, Constant, Label, Operand, access};
use rustc_hash::FxHashMap;

use super::body::{Arguments, Builder, Filter, Touch, Var};
use super::models::{Query, text_constant};
use super::program::{Declaration, Field};
use super::table::Id;
use super::types::{Origin, Reflected, TypeId};
use values::{Source, Value, Values};

struct Translator<'t, 'p, 'a> {
    out: &'t mut Builder<'p, 'a>,
    class: TypeId,
    file: &'a ClassFile<'a>,
    code: &'t Code<'a>,
    values: &'t Values,
    bootstraps: Option<Vec<Bootstrap>>,
    of_source: FxHashMap<Source, Var>,
    of_value: FxHashMap<Value, Var>,
    /// By the handlers that cover an instruction.
    routes: FxHashMap<Vec<usize>, Var>,
}

pub(super) fn translate(out: &mut Builder, declaration: Declaration) -> ducat_classfile::Result<()> {
    let class = declaration.class;
    let member = out.program.member(declaration);
    let file = out.program.types[class].file.expect("a declaration is in a class file");
    let parameters = out.declare((!member.is(access::STATIC)).then_some(class), member.descriptor);
    let Some(code) = &Code::of(file, member)? else { return Ok(()) };
    let values = &Values::of(code, file, member)?;
    let of_source = (0..).zip(parameters).filter_map(|(at, it)| Some((Source::Parameter(at), it?))).collect();
    let (of_value, routes, bootstraps) = Default::default();
    let mut translator =
        Translator { out, class, file, code, values, bootstraps, of_source, of_value, routes };
    (0..code.instructions.len()).filter(|&at| values.is_reached(at)).try_for_each(|at| {
        let outcome = translator.step(at);
        let body = &mut translator.out.body;
        body.labels.resize(body.statements.len(), at as u16);
        outcome
    })
}

impl<'a> Translator<'_, '_, 'a> {
    fn step(&mut self, at: Label) -> ducat_classfile::Result<()> {
        let instruction = &self.code.instructions[at];
        let pool = &self.file.pool;
        let constant = instruction.constant_index().unwrap_or(0);
        match instruction.opcode {
            LDC => self.constant(at, pool.get(constant))?,
            NEW => {
                let class = self.out.program.types.named(pool.class_name(constant)?);
                self.touch(at, Touch::Creation(class));
                self.initialise(class);
                self.create(at, class);
            }
            ANEWARRAY => {
                if let Some(element) = self.out.program.types.of_constant(pool.class_name(constant)?) {
                    let array = self.out.program.types.array_of(element);
                    self.create(at, array);
                }
            }
            MULTIANEWARRAY => self.create_arrays(at)?,
            CHECKCAST => self.cast(at, pool.class_name(constant)?),
            AALOAD => {
                if let Some(array) = self.operand(at, 0) {
                    let element = self
                        .out
                        .body
                        .declared_type(array)
                        .and_then(|it| self.out.program.types.element_of(it));
                    let to = self.result(at, element.unwrap_or(TypeId::OBJECT));
                    self.out.load_into(array, Field::Element, to);
                }
            }
            AASTORE => {
                if let (Some(array), Some(value)) = (self.operand(at, 0), self.operand(at, 2)) {
                    self.out.store(array, Field::Element, value);
                }
            }
            ARETURN => {
                if let Some(value) = self.operand(at, 0) {
                    self.out.flow(value, Var::RESULT);
                }
            }
            ATHROW => {
                self.choose_route(at);
                if let Some(value) = self.operand(at, 0) {
                    self.out.flow(value, self.out.route);
                }
            }
            GETSTATIC..=PUTFIELD => self.access_field(at, pool.member(constant)?),
            INVOKEVIRTUAL..=INVOKEINTERFACE => self.call(at, pool.member(constant)?),
            INVOKEDYNAMIC => self.call_dynamic(at, constant)?,
            _ => {}
        }
        Ok(())
    }

    fn constant(&mut self, at: Label, constant: Constant) -> ducat_classfile::Result<()> {
        let program = &mut *self.out.program;
        let class = match constant {
            Constant::String(text) => text_constant(program, self.file, self.file.pool.utf8(text)?),
            Constant::Class(name) => match program.types.of_constant(self.file.pool.utf8(name)?) {
                Some(class) => program.types.reflected(Reflected::Class(class)),
                None => return Ok(()),
            },
            _ => return Ok(()),
        };
        self.create(at, class);
        Ok(())
    }

    fn create(&mut self, at: Label, class: TypeId) {
        let types = &mut self.out.program.types;
        let declared = if types.element_of(class).is_some() { class } else { types.named(types[class].name) };
        let to = self.result(at, declared);
        self.out.create_in(class, to);
    }

    fn create_arrays(&mut self, at: Label) -> ducat_classfile::Result<()> {
        let Operand::MultiArray { class, dimensions } = self.code.instructions[at].operand else {
            return Ok(());
        };
        let Some(mut class) = self.out.program.types.of_constant(self.file.pool.class_name(class)?) else {
            return Ok(());
        };
        self.create(at, class);
        let mut outer = self.result(at, class);
        for _ in 1..dimensions {
            let Some(element) = self.out.program.types.element_of(class) else { break };
            let inner = self.out.create(element);
            self.out.store(outer, Field::Element, inner);
            outer = inner;
            class = element;
        }
        Ok(())
    }

    fn cast(&mut self, at: Label, name: &[u8]) {
        let Some(class) = self.out.program.types.of_constant(name) else { return };
        let from = self.operand(at, 0);
        let to = self.result(at, class);
        if let Some(from) = from {
            self.out.flow(from, to);
        }
        // The JDK's own values, such as the parts of a path, come from no slot.
        self.add_modelled(class, to);
        let is_reflective = |source: &Source| {
            let Source::Instruction(call) = *source else { return false };
            let callee = self.file.pool.member(self.code.instructions[call].constant_index().unwrap_or(0));
            callee.is_ok_and(|it| it.name == b"newInstance")
        };
        if self.values.sources(self.values.operand(at, 0)).iter().any(is_reflective) {
            self.out.ask(Query::Cast(class), &[from], Some(to));
        }
    }

    fn add_modelled(&mut self, class: TypeId, to: Var) {
        let types = &mut self.out.program.types;
        if types[class].origin == Origin::Modelled
            && !types[class].is_generic
            && types.element_of(class).is_none()
        {
            let some = types.subtype_of(class);
            self.out.create_in(some, to);
        }
    }

    fn touch(&mut self, at: Label, touch: Touch) {
        self.out.body.touches.push((self.code.instructions[at].offset, touch));
    }

    /// A method's own class has been initialised when it runs.
    fn initialise(&mut self, class: TypeId) {
        if class != self.class {
            self.out.initialise(class);
        }
    }

    fn variable_of(&mut self, source: Source) -> Var {
        *self.of_source.entry(source).or_insert_with(|| self.out.any())
    }

    fn result(&mut self, at: Label, declared: TypeId) -> Var {
        let result = self.variable_of(Source::Instruction(at));
        self.out.body.variables[result.position()] = Filter::Is(declared);
        result
    }

    /// `None` for one that can only be null or primitive.
    fn operand(&mut self, at: Label, slot: usize) -> Option<Var> {
        let value = self.values.operand(at, slot);
        match *self.values.sources(value) {
            [] => None,
            [only] => Some(self.variable_of(only)),
            ref several => Some(self.of_value.get(&value).copied().unwrap_or_else(|| {
                let joined = self.out.any();
                for &source in several {
                    let from = self.variable_of(source);
                    self.out.flow(from, joined);
                }
                *self.of_value.entry(value).or_insert(joined)
            })),
        }
    }

    fn arguments(&mut self, at: Label, descriptor: &[u8], has_receiver: bool) -> Arguments {
        let mut arguments = Arguments::from_iter([has_receiver.then(|| self.operand(at, 0)).flatten()]);
        let mut slot = usize::from(has_receiver);
        // The walk has checked the descriptor.
        let _ = visit_parameters(descriptor, |parameter| {
            arguments.push(self.operand(at, slot));
            slot += usize::from(slots(parameter));
        });
        arguments
    }

    /// Sends what is thrown here to the first handler that takes it, or else to the caller.
    fn choose_route(&mut self, at: Label) {
        let handlers = &self.code.handlers;
        let covering: Vec<_> = (0..handlers.len()).filter(|&it| handlers[it].range.contains(&at)).collect();
        if let Some(&known) = self.routes.get(&covering).or(covering.is_empty().then_some(&Var::THROWN)) {
            self.out.route = known;
            return;
        }
        self.out.route = self.out.any();
        let mut uncaught = self.out.route;
        for handler in covering.iter().map(|&it| &handlers[it]) {
            let name = self.file.pool.class_name(handler.catch_type).unwrap_or(b"java/lang/Throwable");
            let class = self.out.program.types.named(name);
            let caught = self.out.cast(uncaught, class);
            let variable = self.variable_of(Source::Caught(handler.target));
            self.add_modelled(class, caught);
            self.out.flow(caught, variable);
            let rest = self.out.variable(Filter::IsNot(class));
            self.out.flow(std::mem::replace(&mut uncaught, rest), rest);
        }
        self.out.flow(uncaught, Var::THROWN);
        self.routes.insert(covering, self.out.route);
    }
}
