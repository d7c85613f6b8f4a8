//! The state of one method's translation: the variables of its operands, and where its exceptions go.

use ducat_classfile::descriptor::{slots, visit_parameters};
use ducat_classfile::opcode::{INVOKEDYNAMIC, INVOKESTATIC};
use ducat_classfile::{Bootstrap, ClassFile, ClassName, Code, Label};
use rustc_hash::FxHashMap;

use super::producers::{Producer, ProducerSet, Producers};
use crate::points_to::emit::Builder;
use crate::points_to::ir::{Arguments, ClassDependence, Filter, TypeId, Var};

pub(super) struct Translator<'t, 'p, 'a> {
    pub out: &'t mut Builder<'p, 'a>,
    pub class: TypeId,
    pub file: &'a ClassFile<'a>,
    pub code: &'t Code<'a>,
    pub producers: &'t Producers,
    /// Parsed at the first `invokedynamic`.
    bootstraps: Option<Vec<Bootstrap>>,
    variable_of_producer: FxHashMap<Producer, Var>,
    /// For the operands that have several producers.
    variable_of_set: FxHashMap<ProducerSet, Var>,
    /// The variable for what is thrown under some handlers, by their positions in the exception table.
    thrown_under: FxHashMap<Vec<usize>, Var>,
}

impl<'t, 'p, 'a> Translator<'t, 'p, 'a> {
    /// The body's parameters must have been declared.
    pub fn new(
        out: &'t mut Builder<'p, 'a>,
        class: TypeId,
        file: &'a ClassFile<'a>,
        code: &'t Code<'a>,
        producers: &'t Producers,
    ) -> Self {
        let mut variable_of_producer = FxHashMap::default();
        for (position, &parameter) in out.body.parameters.iter().enumerate() {
            if let Some(parameter) = parameter {
                variable_of_producer.insert(Producer::Parameter(position), parameter);
            }
        }
        Self {
            out,
            class,
            file,
            code,
            producers,
            bootstraps: None,
            variable_of_producer,
            variable_of_set: FxHashMap::default(),
            thrown_under: FxHashMap::from_iter([(Vec::new(), Var::THROWN)]),
        }
    }

    fn variable_of(&mut self, producer: Producer) -> Var {
        *self.variable_of_producer.entry(producer).or_insert_with(|| self.out.any())
    }

    /// The variable for the result of an instruction.
    pub fn result(&mut self, at: Label, declared: TypeId) -> Var {
        let result = self.variable_of(Producer::Instruction(at));
        self.out.body.variables[result] = Filter::Is(declared);
        result
    }

    /// The variable for the result of a call, if that is a reference.
    pub fn call_result(&mut self, at: Label, descriptor: &[u8]) -> Option<Var> {
        let declared = self.out.program.method_type(descriptor).result?;
        Some(self.result(at, declared))
    }

    /// The variable for an operand, unless that can only be null or primitive. Slot 0 is the lowest on the stack.
    pub fn operand(&mut self, at: Label, slot: usize) -> Option<Var> {
        let set = self.producers.of_operand(at, slot);
        match self.producers.members(set) {
            [] => None,
            &[only] => Some(self.variable_of(only)),
            _ => Some(self.joined(set)),
        }
    }

    /// The variable that has the objects of several producers, like a φ in SSA form.
    fn joined(&mut self, set: ProducerSet) -> Var {
        if let Some(&known) = self.variable_of_set.get(&set) {
            return known;
        }
        let joined = self.out.any();
        for &producer in self.producers.members(set) {
            let from = self.variable_of(producer);
            self.out.flow(from, joined);
        }
        self.variable_of_set.insert(set, joined);
        joined
    }

    /// The arguments of the call at a label.
    pub fn arguments(&mut self, at: Label, descriptor: &[u8]) -> Arguments {
        let has_receiver = !matches!(self.code.instructions[at].opcode, INVOKESTATIC | INVOKEDYNAMIC);
        let mut arguments = Arguments::new();
        arguments.push(if has_receiver { self.operand(at, 0) } else { None });
        let mut slot = usize::from(has_receiver);
        // If the descriptor is malformed, the call has no operands to find.
        let _ = visit_parameters(descriptor, |parameter| {
            arguments.push(self.operand(at, slot));
            slot += usize::from(slots(parameter));
        });
        arguments
    }

    /// Sends what the instruction at a label throws to the first handler that takes it, or else to the caller.
    pub fn route_exceptions(&mut self, at: Label) {
        let handlers = &self.code.handlers;
        let covering: Vec<_> =
            (0..handlers.len()).filter(|&index| handlers[index].range.contains(&at)).collect();
        if let Some(&known) = self.thrown_under.get(&covering) {
            self.out.thrown = known;
            return;
        }
        let thrown = self.out.any();
        let mut uncaught = thrown;
        for handler in covering.iter().map(|&index| &handlers[index]) {
            let name = self
                .file
                .pool
                .class_name(handler.catch_type)
                .unwrap_or(ClassName::new(b"java/lang/Throwable"));
            let class = self.out.program.types.named(name);
            let caught = self.out.cast(uncaught, class);
            let variable = self.variable_of(Producer::Caught(handler.target));
            self.add_modelled_object(class, caught);
            self.out.flow(caught, variable);
            let rest = self.out.variable(Filter::IsNot(class));
            self.out.flow(uncaught, rest);
            uncaught = rest;
        }
        self.out.flow(uncaught, Var::THROWN);
        self.thrown_under.insert(covering, thrown);
        self.out.thrown = thrown;
    }

    /// Adds an object of a plain modelled class. The JDK makes its own values, such as its exceptions and the parts
    /// of a path, where no signature shows it.
    pub fn add_modelled_object(&mut self, class: TypeId, to: Var) {
        let types = &mut self.out.program.types;
        if types[class].is_modelled() && !types[class].is_generic && types.element_of(class).is_none() {
            let subtype = types.subtype_of(class);
            self.out.create_into(subtype, to);
        }
    }

    pub fn depend(&mut self, at: Label, dependence: ClassDependence) {
        self.out.body.dependences.push((self.code.instructions[at].offset, dependence));
    }

    /// Initialises a class, unless it is the method's own, which already has been.
    pub fn initialise(&mut self, class: TypeId) {
        if class != self.class {
            self.out.initialise(class);
        }
    }

    /// The bootstrap method that the constant of an `invokedynamic` names.
    pub fn bootstrap(&mut self, constant: u16) -> Option<Bootstrap> {
        let bootstraps = self.bootstraps.get_or_insert_with(|| self.file.bootstraps());
        self.file.bootstrap_at(bootstraps, constant).cloned()
    }
}
