//! Finds the [`Slot`]s in which an object keeps the values of a modelled class's type variables.
//!
//! A variable that is handed up to a supertype shares that one's slot. So the `E` of an `ArrayList`, of a `List` and
//! of a `Collection` is the `T` of `Iterable`, and what goes in through one type comes out through another.

use ducat_classfile::ClassName;
use ducat_classfile::signature::{ClassSignature, Type};

use super::tables::Program;
use crate::points_to::ir::{Slot, TypeId};

/// The variables of these say what their objects go with, and not what they hold.
const HOLDING_NOTHING: [&[u8]; 4] =
    [b"java/lang/Comparable", b"java/lang/Enum", b"java/lang/Class", b"java/lang/reflect/Constructor"];

impl<'a> Program<'a> {
    /// It is empty if the class has none, or a malformed one.
    pub fn class_signature(&self, class: TypeId) -> ClassSignature<'a> {
        let text = self.types[class].file.and_then(|file| file.signature(&file.attributes));
        text.and_then(ClassSignature::parse).unwrap_or_default()
    }

    /// The slots of a class's type variable. It has several if it is handed up more than once, as in `UnaryOperator<T>`.
    pub fn slots_of_variable(&mut self, class: TypeId, position: usize) -> Vec<Slot> {
        let signature = self.class_signature(class);
        let Some(variable) = signature.variables.get(position) else { return Vec::new() };
        let mut slots = Vec::new();
        for supertype in &signature.supertypes {
            let Type::Class { name, arguments } = supertype else { continue };
            let supertype = self.types.named(ClassName::new(name));
            // A damaged signature may name a class that is not above this one, and so lead in a circle.
            if self.types[supertype].supertypes.len() >= self.types[class].supertypes.len() {
                continue;
            }
            for (position_above, (_, argument)) in arguments.iter().enumerate() {
                if *argument == Type::Variable(variable.name) {
                    slots.extend(self.slots_of_variable(supertype, position_above));
                }
            }
        }
        if slots.is_empty() {
            return vec![Slot { class, variable: position as u8 }];
        }
        slots.sort();
        slots.dedup();
        slots
    }

    /// Whether a class hands a variable up inside another type, as in `implements Supplier<List<T>>`. No slot is then
    /// shared, though what goes in as a `T` comes out of the supplier.
    pub fn wraps_variable(&self, class: TypeId) -> bool {
        self.types[class].supertypes.iter().flat_map(|&class| self.class_signature(class).supertypes).any(
            |supertype| {
                let Type::Class { arguments, .. } = supertype else { return false };
                arguments
                    .iter()
                    .any(|(_, argument)| !matches!(argument, Type::Variable(_)) && has_variable(argument))
            },
        )
    }

    /// All the slots of an object. A map's keys come before its values.
    pub fn slots_of(&mut self, object: TypeId) -> Vec<Slot> {
        let mut slots = Vec::new();
        for supertype in self.types[object].supertypes.clone() {
            let found = &self.types[supertype];
            if found.is_modelled() && found.is_generic && !HOLDING_NOTHING.contains(&found.name.as_bytes()) {
                // A synthetic type has the slots of the class that it is named after.
                let class = self.types.named(found.name);
                for position in 0..self.class_signature(class).variables.len() {
                    slots.extend(self.slots_of_variable(class, position));
                }
            }
        }
        slots.retain(|slot| !HOLDING_NOTHING.contains(&self.types[slot.class].name.as_bytes()));
        slots.sort();
        slots.dedup();
        slots
    }
}

pub(crate) fn has_variable(declared: &Type) -> bool {
    match declared {
        Type::Primitive => false,
        Type::Variable(_) => true,
        Type::Array(element) => has_variable(element),
        Type::Class { arguments, .. } => arguments.iter().any(|(_, argument)| has_variable(argument)),
    }
}
