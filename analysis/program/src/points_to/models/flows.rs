//! Reads a generic signature as flows.
//!
//! Code that knows a value only as a `T` can do nothing but keep it and give it out again as a `T`. So a method takes
//! its parameters apart into the values of its type variables, and puts its result together from those.

use ducat_classfile::access;
use ducat_classfile::signature::{Type, Variance};

use super::reflection::Query;
use super::slots::{Slot, homes, signature_of};
use crate::points_to::body::{Builder, Filter, Var};
use crate::points_to::program::Field;
use crate::points_to::types::{Origin, TypeId};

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

/// The values of a type variable: those that the code can give out, and where those go that it is given.
#[derive(Clone, Copy)]
pub(super) struct Channel {
    pub out: Var,
    pub into: Var,
}

pub(super) struct Flows<'f, 'p, 'a> {
    pub out: &'f mut Builder<'p, 'a>,
    /// The last of a name counts.
    pub channels: Vec<(&'a [u8], Channel)>,
    /// For values that are only known as `Object`.
    pub plain: Channel,
    /// The containers that keep such arguments as a comparator.
    pub keeper: Option<Var>,
    /// Whether it also writes to a holder whose argument has no wildcard.
    pub writes_holders: bool,
    /// What a `Class<T>` says of `T`.
    pub class_query: Query,
}

impl<'f, 'p, 'a> Flows<'f, 'p, 'a> {
    pub fn new(out: &'f mut Builder<'p, 'a>) -> Self {
        let plain = Channel { out: out.any(), into: out.any() };
        Self {
            out,
            channels: Vec::new(),
            plain,
            keeper: None,
            writes_holders: false,
            class_query: Query::Constants,
        }
    }

    /// Gives each variable of a class its channel, and returns that with the variable's slots.
    pub fn bind(&mut self, class: TypeId) -> Vec<(Channel, Vec<Slot>)> {
        let variables = signature_of(self.out.program, class).variables.into_iter().enumerate();
        let bind = |(position, variable): (_, ducat_classfile::signature::Variable<'a>)| {
            let channel = Channel { out: self.out.any(), into: self.out.any() };
            self.channels.push((variable.name, channel));
            (channel, homes(self.out.program, class, position))
        };
        variables.map(bind).collect()
    }

    pub fn channel(&self, name: &[u8]) -> Channel {
        self.channels.iter().rfind(|it| it.0 == name).map_or(self.plain, |it| it.1)
    }

    /// The variable with the values of a type that the code gives out.
    pub fn produce(&mut self, of: &Type) -> Option<Var> {
        match of {
            Type::Primitive => None,
            Type::Variable(name) => Some(self.channel(name).out),
            Type::Array(element) => {
                let elements = self.produce(element)?;
                let array = self.erasure(of)?;
                // An array of `T` has whichever type its user casts it to.
                let array = self.out.program.types.subtype_of(array);
                let array = self.out.create(array);
                self.out.store(array, Field::Element, elements);
                Some(array)
            }
            Type::Class { name, arguments } => match self.out.program.types.named(name) {
                TypeId::OBJECT => Some(self.plain.out),
                class => Some(self.produce_object(class, arguments)),
            },
        }
    }

    fn produce_object(&mut self, class: TypeId, arguments: &[(Variance, Type)]) -> Var {
        let found = &self.out.program.types[class];
        let is_final = found.is(access::FINAL);
        let is_generic = found.is_generic;
        let is_class = found.name == b"java/lang/Class";
        if found.origin != Origin::Modelled {
            return self.out.held(class);
        }
        let made = if is_final { class } else { self.out.program.types.subtype_of(class) };
        let made = self.out.create(made);
        for (position, (variance, argument)) in arguments.iter().enumerate().filter(|_| !is_class) {
            let slots = homes(self.out.program, class, position);
            if let Some(values) = (*variance != Variance::Super).then(|| self.produce(argument)).flatten() {
                for slot in slots.iter() {
                    self.out.store(made, slot.all(), values);
                }
            }
            if *variance != Variance::Extends && has_variable(argument) {
                let added = self.out.any();
                for slot in slots.iter() {
                    self.out.load_into(made, slot.added(), added);
                }
                self.consume(argument, added);
            }
        }
        if is_final || self.is_holder(class) {
            return made;
        }
        // It may also be an object that the code was given.
        let either = self.out.cast(made, class);
        match self.keeper {
            _ if !is_generic => self.out.get(Field::Kept, either),
            Some(keeper) => self.out.load_into(keeper, Field::Kept, either),
            None => {}
        }
        either
    }

    /// The code is given values of a type.
    pub fn consume(&mut self, of: &Type, values: Var) {
        match of {
            Type::Primitive => {}
            Type::Variable(name) => self.out.flow(values, self.channel(name).into),
            Type::Array(element) => {
                let elements = self.out.load(values, Field::Element);
                self.consume(element, elements);
            }
            Type::Class { name, arguments } => match (self.out.program.types.named(name), &arguments[..]) {
                (TypeId::OBJECT, _) => self.out.flow(values, self.plain.into),
                (_, [(_, Type::Variable(variable))]) if name == b"java/lang/Class" => {
                    self.out.ask(self.class_query, &[Some(values)], Some(self.channel(variable).into));
                }
                _ if name == b"java/lang/Class" => {}
                (class, _) => self.consume_object(class, arguments, values),
            },
        }
    }

    fn consume_object(&mut self, class: TypeId, arguments: &[(Variance, Type)], objects: Var) {
        let found = &self.out.program.types[class];
        let is_holder = self.is_holder(class);
        let is_final = found.is(access::FINAL);
        let is_generic = found.is_generic;
        if found.origin != Origin::Modelled {
            return self.out.escape(objects);
        }
        if !is_final {
            self.out.give(objects, class);
        }
        for (position, (variance, argument)) in arguments.iter().enumerate() {
            let slots = homes(self.out.program, class, position);
            let is_written = match variance {
                Variance::Exact => !is_holder || self.writes_holders,
                variance => *variance == Variance::Super,
            };
            if let Some(values) = is_written.then(|| self.produce(argument)).flatten() {
                self.out.add_to(objects, &slots, values);
            }
            if *variance != Variance::Super {
                let contents = self.out.contents(objects, &slots);
                self.consume(argument, contents);
            }
        }
        match self.keeper {
            _ if is_final || is_holder => {}
            _ if !is_generic => self.out.keep(objects),
            Some(keeper) => self.out.store(keeper, Field::Kept, objects),
            None => {}
        }
    }

    fn is_holder(&self, class: TypeId) -> bool {
        let types = &self.out.program.types;
        types[class].is_generic && HOLDERS.iter().any(|holder| types.extends(class, holder))
    }

    fn erasure(&mut self, of: &Type) -> Option<TypeId> {
        match of {
            Type::Primitive => None,
            Type::Variable(_) => Some(TypeId::OBJECT),
            Type::Array(element) => self.erasure(element).map(|it| self.out.program.types.array_of(it)),
            Type::Class { name, .. } => Some(self.out.program.types.named(name)),
        }
    }
}

impl Builder<'_, '_> {
    /// Modelled code may give these out again, wherever their type fits.
    pub(super) fn keep(&mut self, objects: Var) {
        let kept = self.variable(Filter::Unmodelled);
        self.flow(objects, kept);
        self.put(Field::Kept, kept);
    }
}

fn has_variable(of: &Type) -> bool {
    match of {
        Type::Primitive => false,
        Type::Variable(_) => true,
        Type::Array(element) => has_variable(element),
        Type::Class { arguments, .. } => arguments.iter().any(|it| has_variable(&it.1)),
    }
}
