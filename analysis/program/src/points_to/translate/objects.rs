//! Constants, new objects, arrays and casts.

use ducat_classfile::{ClassName, Constant, Label, Operand, Result};

use super::producers::Producer;
use super::translator::Translator;
use crate::points_to::ir::{ClassDependence, Field, Query, Reflected, TypeId, Var};
use crate::points_to::models::type_of_string_constant;

impl Translator<'_, '_, '_> {
    pub fn load_constant(&mut self, at: Label, constant: Constant) -> Result<()> {
        let program = &mut *self.out.program;
        let class = match constant {
            Constant::String(text) => type_of_string_constant(program, self.file, self.file.pool.utf8(text)?),
            Constant::Class(name) => match program.types.of_constant(self.file.pool.utf8(name)?) {
                Some(class) => program.types.reflected(Reflected::Class(class)),
                None => return Ok(()),
            },
            _ => return Ok(()),
        };
        self.create(at, class);
        Ok(())
    }

    pub fn new_object(&mut self, at: Label, name: &ClassName) {
        let class = self.out.program.types.named(name);
        self.depend(at, ClassDependence::Creation(class));
        self.initialise(class);
        self.create(at, class);
    }

    pub fn new_array(&mut self, at: Label, element: &[u8]) {
        if let Some(element) = self.out.program.types.of_constant(element) {
            let array = self.out.program.types.array_of(element);
            self.create(at, array);
        }
    }

    /// One object stands for all the arrays of each dimension.
    pub fn new_nested_arrays(&mut self, at: Label) -> Result<()> {
        let Operand::MultiArray { class, dimensions } = self.code.instructions[at].operand else {
            return Ok(());
        };
        let Some(mut class) = self.out.program.types.of_constant(self.file.pool.class_name(class)?) else {
            return Ok(());
        };
        let mut outer = self.create(at, class);
        for _ in 1..dimensions {
            let Some(element) = self.out.program.types.element_of(class) else { break };
            let inner = self.out.create(element);
            self.out.store(outer, Field::Element, inner);
            outer = inner;
            class = element;
        }
        Ok(())
    }

    /// Makes a new object the result of an instruction.
    fn create(&mut self, at: Label, class: TypeId) -> Var {
        let types = &mut self.out.program.types;
        // A reflected constant is declared as the JDK's class that it is named after.
        let declared = if types.element_of(class).is_some() { class } else { types.named(types[class].name) };
        let result = self.result(at, declared);
        self.out.create_into(class, result);
        result
    }

    pub fn load_element(&mut self, at: Label) {
        let Some(array) = self.operand(at, 0) else { return };
        let element =
            self.out.body.declared_type(array).and_then(|array| self.out.program.types.element_of(array));
        let result = self.result(at, element.unwrap_or(TypeId::OBJECT));
        self.out.load_into(array, Field::Element, result);
    }

    pub fn store_element(&mut self, at: Label) {
        if let (Some(array), Some(value)) = (self.operand(at, 0), self.operand(at, 2)) {
            self.out.store(array, Field::Element, value);
        }
    }

    pub fn cast(&mut self, at: Label, name: &[u8]) {
        let Some(class) = self.out.program.types.of_constant(name) else { return };
        let operand = self.operand(at, 0);
        let result = self.result(at, class);
        if let Some(operand) = operand {
            self.out.flow(operand, result);
        }
        self.add_modelled_object(class, result);
        let producers = self.producers.members(self.producers.of_operand(at, 0));
        if producers.iter().any(|&producer| self.is_new_instance_call(producer)) {
            self.out.ask(Query::Cast(class), &[operand], Some(result));
        }
    }

    fn is_new_instance_call(&self, producer: Producer) -> bool {
        let Producer::Instruction(at) = producer else { return false };
        let callee = self.file.pool.member(self.code.instructions[at].constant_index().unwrap_or(0));
        callee.is_ok_and(|callee| callee.name == b"newInstance")
    }
}
