//! What the JDK calls on any object: the methods of `Object`, and `compareTo`.

use ducat_classfile::Member;

use super::slots::slots_of;
use crate::points_to::body::{Builder, Var};
use crate::points_to::dispatch::Selector;
use crate::points_to::types::{Origin, TypeId};

/// A container is equal to one of the same kind, which it walks.
const KINDS: [&str; 5] =
    ["java/util/List", "java/util/Set", "java/util/Map", "java/util/Map$Entry", "java/util/Optional"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ObjectMethod {
    ToString,
    HashCode,
    Equals,
}

impl ObjectMethod {
    const ALL: [Self; 3] = [Self::ToString, Self::HashCode, Self::Equals];

    fn name_and_descriptor(self) -> (&'static [u8], &'static [u8]) {
        match self {
            Self::ToString => (b"toString", b"()Ljava/lang/String;"),
            Self::HashCode => (b"hashCode", b"()I"),
            Self::Equals => (b"equals", b"(Ljava/lang/Object;)Z"),
        }
    }

    pub fn of(member: &Member) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.name_and_descriptor() == (member.name, member.descriptor))
    }

    pub fn named(name: &[u8]) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.name_and_descriptor().0 == name)
    }

    pub(in crate::points_to) fn send(self, out: &mut Builder, objects: Var, others: Option<Var>) {
        let (name, descriptor) = self.name_and_descriptor();
        out.send(
            Selector::Method { owner: TypeId::OBJECT, name, descriptor },
            &[Some(objects), others],
            None,
        );
    }
}

impl Builder<'_, '_> {
    /// Puts objects in their natural order.
    pub(super) fn order(&mut self, objects: Var) {
        let owner = self.named("java/lang/Comparable");
        let selector = Selector::Method { owner, name: b"compareTo", descriptor: b"(Ljava/lang/Object;)I" };
        self.send(selector, &[Some(objects), Some(objects)], None);
    }

    /// Looks objects up among others.
    pub(super) fn seek(&mut self, objects: Var, among: Var) {
        ObjectMethod::HashCode.send(self, objects, None);
        ObjectMethod::Equals.send(self, objects, Some(among));
    }
}

pub(super) fn write(out: &mut Builder, container: TypeId, method: ObjectMethod) {
    if method == ObjectMethod::ToString {
        out.create_string(Var::RESULT);
    }
    if container == TypeId::OBJECT {
        return;
    }
    let this = out.this();
    let slots = slots_of(out.program, container);
    let types = &out.program.types;
    let inherited =
        types[container].supertypes.iter().copied().find(|&it| types[it].origin == Origin::Modelled);
    if let Some(class) = inherited.filter(|_| types[container].is_analysed()) {
        out.give(this, class);
    }
    let contents = out.contents(this, &slots);
    let mut others = None;
    if method == ObjectMethod::Equals {
        let Some(kind) = KINDS.into_iter().find(|kind| out.program.types.extends(container, kind)) else {
            return;
        };
        let kind = out.named(kind);
        let other = out.typed(kind);
        out.body.parameters.push(Some(other));
        out.give(other, kind);
        others = Some(out.contents(other, &slots));
    }
    method.send(out, contents, others);
}
