//! Where an object keeps the values of a modelled class's type variables.
//!
//! A variable that is handed up to a supertype shares that one's slot. So the `E` of an `ArrayList`, of a `List` and
//! of a `Collection` is the `T` of `Iterable`, and what goes in through one type comes out through another.

use ducat_classfile::signature::{ClassSignature, Type};

use crate::points_to::body::{Builder, Var};
use crate::points_to::program::{Field, Program};
use crate::points_to::types::{Origin, TypeId};

/// The variables of these say what their objects go with, and not what they hold.
const HOLDING_NOTHING: [&[u8]; 4] =
    [b"java/lang/Comparable", b"java/lang/Enum", b"java/lang/Class", b"java/lang/reflect/Constructor"];

/// A class, and the position of one of its variables.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Slot(pub TypeId, pub u8);

impl Slot {
    pub(super) fn all(self) -> Field<'static> {
        Field::Slot(self.0, self.1)
    }

    pub(super) fn added(self) -> Field<'static> {
        Field::Added(self.0, self.1)
    }
}

pub(super) fn signature_of<'a>(program: &Program<'a>, class: TypeId) -> ClassSignature<'a> {
    let text = program.types[class].file.and_then(|file| file.signature(&file.attributes));
    text.and_then(ClassSignature::parse).unwrap_or_default()
}

/// Several where it is handed up more than once, as in `UnaryOperator<T>`.
pub(super) fn homes(program: &mut Program, class: TypeId, position: usize) -> Vec<Slot> {
    let signature = signature_of(program, class);
    let mut found = Vec::new();
    let Some(variable) = signature.variables.get(position) else { return found };
    for supertype in &signature.supertypes {
        let Type::Class { name, arguments } = supertype else { continue };
        let supertype = program.types.named(name);
        let is_above = program.types[supertype].supertypes.len() < program.types[class].supertypes.len();
        for at in
            (0..arguments.len()).filter(|&at| is_above && arguments[at].1 == Type::Variable(variable.name))
        {
            found.extend(homes(program, supertype, at));
        }
    }
    found.sort();
    found.dedup();
    if found.is_empty() { vec![Slot(class, position as u8)] } else { found }
}

/// Those that an object of this type has. A map's keys come before its values.
pub(crate) fn slots_of(program: &mut Program, object: TypeId) -> Vec<Slot> {
    let mut slots = Vec::new();
    for class in program.types[object].supertypes.clone() {
        let found = &program.types[class];
        if found.origin == Origin::Modelled && found.is_generic && !HOLDING_NOTHING.contains(&found.name) {
            let class = program.types.named(found.name);
            let count = signature_of(program, class).variables.len();
            slots.extend((0..count).flat_map(|position| homes(program, class, position)));
        }
    }
    slots.retain(|slot| !HOLDING_NOTHING.contains(&program.types[slot.0].name));
    slots.sort();
    slots.dedup();
    slots
}

impl Builder<'_, '_> {
    pub(super) fn contents(&mut self, containers: Var, slots: &[Slot]) -> Var {
        let contents = self.any();
        for slot in slots.iter() {
            self.load_into(containers, slot.all(), contents);
        }
        contents
    }

    pub(super) fn add_to(&mut self, containers: Var, slots: &[Slot], values: Var) {
        for it in slots.iter().flat_map(|it| [it.all(), it.added()]) {
            self.store(containers, it, values);
        }
    }
}
