//! Reads a generic signature as flows of objects.
//!
//! Code that knows a value only as a `T` can do nothing but keep it and give it out again as a `T`. So a method
//! *consumes* its parameters, taking them apart into the values of its type variables, and *produces* its result from
//! those. For `<T> List<T> unmodifiableList(List<? extends T> list)`:
//!
//! ```text
//! t = list.slot          consume List<? extends T>
//! result = new List      produce List<T>
//! result.slot = t
//! ```

use ducat_classfile::signature::{MethodSignature, Type, Variance};
use ducat_classfile::{ClassName, access};

use crate::points_to::emit::Builder;
use crate::points_to::ir::{Declaration, Field, Query, Slot, TypeId, Var};
use crate::points_to::program::{Program, has_variable};

/// Code that is given a `List<T>` mostly reads it, while a `UnaryOperator<T>` is called with `T`s.
const HOLDERS: [&str; 7] = [
    "java/lang/Iterable",
    "java/util/Map",
    "java/util/Map$Entry",
    "java/util/Iterator",
    "java/util/Enumeration",
    "java/util/Optional",
    "java/util/stream/BaseStream",
];

/// The values of a type variable.
#[derive(Clone, Copy)]
pub(super) struct Values {
    /// Those that the modelled code can give out.
    pub outgoing: Var,
    /// Those that it is given.
    pub incoming: Var,
}

/// A type variable of a class.
pub(super) struct ClassVariable {
    pub values: Values,
    pub slots: Vec<Slot>,
}

pub(super) struct Flows<'f, 'p, 'a> {
    pub out: &'f mut Builder<'p, 'a>,
    /// The type variables in scope, by name. A later one hides an earlier one.
    variables: Vec<(&'a [u8], Values)>,
    /// The values that are only known as `Object`.
    pub plain: Values,
    /// The receiver, if it is a container. That keeps such arguments as a comparator.
    pub container: Option<Var>,
    /// Whether the code also writes to one of the [`HOLDERS`] whose argument has no wildcard.
    pub writes_holders: bool,
    /// What the code gets from a `Class<T>` that is a `T`.
    pub class_query: Query,
    /// Whether it only keeps such a class in the mapper that it makes, for a later call to use.
    pub defers_classes: bool,
    /// The classes that it keeps.
    pub mapped: Vec<Var>,
}

impl<'f, 'p, 'a> Flows<'f, 'p, 'a> {
    pub fn new(out: &'f mut Builder<'p, 'a>) -> Self {
        let plain = Values { outgoing: out.any(), incoming: out.any() };
        Self {
            out,
            variables: Vec::new(),
            plain,
            container: None,
            writes_holders: false,
            class_query: Query::Constants,
            defers_classes: false,
            mapped: Vec::new(),
        }
    }

    /// Brings the type variables of a class into scope.
    pub fn bind_class_variables(&mut self, class: TypeId) -> Vec<ClassVariable> {
        let mut bound = Vec::new();
        for (position, variable) in self.out.program.class_signature(class).variables.iter().enumerate() {
            let values = Values { outgoing: self.out.any(), incoming: self.out.any() };
            self.variables.push((variable.name, values));
            bound.push(ClassVariable { values, slots: self.out.program.slots_of_variable(class, position) });
        }
        bound
    }

    /// Brings a type variable of a method into scope. What comes in under it is what can go out.
    pub fn bind_method_variable(&mut self, name: &'a [u8]) {
        let values = self.out.any();
        self.variables.push((name, Values { outgoing: values, incoming: values }));
    }

    pub fn values_of(&self, variable: &[u8]) -> Values {
        let found = self.variables.iter().rfind(|(name, _)| *name == variable);
        found.map_or(self.plain, |&(_, values)| values)
    }

    /// A variable with the values of a type that the code can give out. `None` for a primitive type.
    pub fn produce(&mut self, declared: &Type) -> Option<Var> {
        match declared {
            Type::Primitive => None,
            Type::Variable(name) => Some(self.values_of(name).outgoing),
            Type::Array(element) => {
                let elements = self.produce(element)?;
                let erasure = self.erasure(declared)?;
                // An array of `T` has whichever type its user casts it to.
                let class = self.out.program.types.subtype_of(erasure);
                let array = self.out.create(class);
                self.out.store(array, Field::Element, elements);
                Some(array)
            }
            Type::Class { name, arguments } => match self.class_named(name) {
                TypeId::OBJECT => Some(self.plain.outgoing),
                class => Some(self.produce_object(class, arguments)),
            },
        }
    }

    fn produce_object(&mut self, class: TypeId, arguments: &[(Variance, Type)]) -> Var {
        let found = &self.out.program.types[class];
        if !found.is_modelled() {
            return self.out.held(class);
        }
        let is_final = found.is(access::FINAL);
        let is_generic = found.is_generic;
        let has_contents = found.name != b"java/lang/Class";

        let created_class = if is_final { class } else { self.out.program.types.subtype_of(class) };
        let created = self.out.create(created_class);
        if has_contents {
            self.fill(created, class, arguments);
        }
        if is_final || self.is_holder(class) {
            return created;
        }
        // It may also be an object that the code was given.
        let either = self.out.cast(created, class);
        if !is_generic {
            self.out.get(Field::Kept, either);
        } else if let Some(container) = self.container {
            self.out.load_into(container, Field::Kept, either);
        }
        either
    }

    /// Fills the slots of an object that the code gives out. As it may be a view, what is added to it comes back in.
    fn fill(&mut self, object: Var, class: TypeId, arguments: &[(Variance, Type)]) {
        for (position, (variance, argument)) in arguments.iter().enumerate() {
            let slots = self.out.program.slots_of_variable(class, position);
            if *variance != Variance::Super
                && let Some(values) = self.produce(argument)
            {
                for &slot in &slots {
                    self.out.store(object, Field::Slot(slot), values);
                }
            }
            if *variance != Variance::Extends && has_variable(argument) {
                let added = self.out.any();
                for &slot in &slots {
                    self.out.load_into(object, Field::Added(slot), added);
                }
                self.consume(argument, added);
            }
        }
    }

    /// Gives the code values of a type.
    pub fn consume(&mut self, declared: &Type, values: Var) {
        match declared {
            Type::Primitive => {}
            Type::Variable(name) => self.out.flow(values, self.values_of(name).incoming),
            Type::Array(element) => {
                let elements = self.out.load(values, Field::Element);
                self.consume(element, elements);
            }
            Type::Class { name, arguments } => {
                let class = self.class_named(name);
                if class == TypeId::OBJECT {
                    self.out.flow(values, self.plain.incoming);
                } else if name != b"java/lang/Class" {
                    self.consume_object(class, arguments, values);
                } else if let [(_, Type::Variable(variable))] = arguments.as_slice() {
                    self.consume_classes(variable, values);
                }
            }
        }
    }

    /// Gives the code the classes of a type variable's values.
    fn consume_classes(&mut self, variable: &[u8], classes: Var) {
        if self.defers_classes {
            self.mapped.push(classes);
        } else {
            self.make(classes, self.values_of(variable).incoming);
        }
    }

    /// Puts what the code gets from some classes into a variable.
    pub fn make(&mut self, classes: Var, to: Var) {
        let made = self.out.any();
        self.out.ask(self.class_query, &[Some(classes)], Some(made));
        self.out.flow(made, to);
        if self.class_query == Query::Bean {
            self.out.escape(made);
        }
    }

    /// Whether a type is a large library's that may make objects later, such as `TypedQuery<T>`.
    pub fn is_mapper(&mut self, declared: &Type) -> bool {
        let Type::Class { name, .. } = declared else { return false };
        let class = self.class_named(name);
        has_variable(declared) && self.out.program.types.is_in_large_library(class) && !self.is_holder(class)
    }

    fn consume_object(&mut self, class: TypeId, arguments: &[(Variance, Type)], objects: Var) {
        let found = &self.out.program.types[class];
        if !found.is_modelled() {
            self.out.escape(objects);
            return;
        }
        let is_final = found.is(access::FINAL);
        let is_generic = found.is_generic;
        let is_holder = self.is_holder(class);

        if !is_final {
            self.out.give(objects, class);
        }
        for (position, (variance, argument)) in arguments.iter().enumerate() {
            let slots = self.out.program.slots_of_variable(class, position);
            let is_written = match variance {
                Variance::Exact => !is_holder || self.writes_holders,
                Variance::Extends => false,
                Variance::Super => true,
            };
            if is_written && let Some(values) = self.produce(argument) {
                self.out.add_to(objects, &slots, values);
            }
            if *variance != Variance::Super {
                let contents = self.out.contents(objects, &slots);
                self.consume(argument, contents);
            }
            if let (Type::Variable(variable), Query::Bean, false) = (argument, self.class_query, is_holder) {
                let classes = self.out.load(objects, Field::Mapped);
                self.consume_classes(variable, classes);
            }
        }
        if is_final || is_holder {
            return;
        }
        // The code may give the object itself out again.
        if !is_generic {
            self.out.keep(objects);
        } else if let Some(container) = self.container {
            self.out.store(container, Field::Kept, objects);
        }
    }

    fn is_holder(&self, class: TypeId) -> bool {
        let types = &self.out.program.types;
        types[class].is_generic && HOLDERS.iter().any(|holder| types.extends(class, holder))
    }

    fn class_named(&mut self, name: &[u8]) -> TypeId {
        self.out.program.types.named(ClassName::new(name))
    }

    fn erasure(&mut self, declared: &Type) -> Option<TypeId> {
        match declared {
            Type::Primitive => None,
            Type::Variable(_) => Some(TypeId::OBJECT),
            Type::Array(element) => {
                self.erasure(element).map(|element| self.out.program.types.array_of(element))
            }
            Type::Class { name, .. } => Some(self.class_named(name)),
        }
    }
}

/// The generic signature of a method, or else its descriptor read as one.
pub(super) fn method_signature<'a>(
    program: &Program<'a>,
    method: Declaration,
) -> Option<MethodSignature<'a>> {
    let member = program.member(method);
    let erased = MethodSignature::parse(member.descriptor)?;
    let generic =
        program.types[method.class].file?.signature(&member.attributes).and_then(MethodSignature::parse);
    // The signature of a constructor may lack the parameters that the compiler added.
    Some(generic.filter(|generic| generic.parameters.len() == erased.parameters.len()).unwrap_or(erased))
}

/// Adds a read of a field whose class is not analysed, such as `System.out`.
pub(crate) fn read_modelled_field(out: &mut Builder, declarer: TypeId, declared: TypeId, to: Var) {
    let declared = raw_signature(out.program, declared);
    if let Some(values) = flows_of_field(out, declarer).produce(&declared) {
        out.flow(values, to);
    }
}

/// Adds a write of a field whose class is not analysed, such as a `FilterReader`'s `in`.
pub(crate) fn write_modelled_field(out: &mut Builder, declarer: TypeId, declared: TypeId, from: Var) {
    let declared = raw_signature(out.program, declared);
    flows_of_field(out, declarer).consume(&declared, from);
}

fn flows_of_field<'f, 'p, 'a>(out: &'f mut Builder<'p, 'a>, declarer: TypeId) -> Flows<'f, 'p, 'a> {
    let flows = Flows::new(out);
    flows.out.get(Field::KeptBy(declarer), flows.plain.outgoing);
    flows
}

/// A type as a signature without type arguments.
fn raw_signature(program: &Program, class: TypeId) -> Type<'static> {
    match program.types.element_of(class) {
        Some(element) => Type::Array(Box::new(raw_signature(program, element))),
        None => Type::Class { name: program.types[class].name.to_vec(), arguments: Vec::new() },
    }
}
