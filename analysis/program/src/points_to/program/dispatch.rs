//! Finds the method that a call runs on an object of some type.

use ducat_classfile::descriptor::method_slots;
use ducat_classfile::{MemberRef, access};

use crate::loader::Resolved;
use crate::points_to::models::{ObjectMethod, Query, has_effect, slots_of};
use crate::points_to::program::{Declaration, MethodId, MethodKind, Program};
use crate::points_to::table::id;
use crate::points_to::types::{Origin, Shape, TypeId};

id!(SelectorId);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Selector<'a> {
    Method {
        owner: TypeId,
        name: &'a [u8],
        descriptor: &'a [u8],
    },
    /// A constructor, a private method or a superclass's, which still runs on one object at a time.
    Exact {
        owner: TypeId,
        method: MethodId,
        descriptor: &'a [u8],
    },
    /// Modelled code gets the object as this class.
    Give(TypeId),
    /// A caller of the code gets the object.
    Use,
    Query(Query),
}

/// What a type has for a method's name and descriptor.
pub(in crate::points_to) enum Implementation {
    Analysed(MethodId),
    Modelled(Declaration),
    /// An analysed class declares it without code.
    Abstract,
    /// It may be in this class.
    Missing(TypeId),
}

impl<'a> Selector<'a> {
    /// The type that its receivers have.
    pub fn owner(self) -> TypeId {
        match self {
            Self::Method { owner, .. } | Self::Exact { owner, .. } | Self::Give(owner) => owner,
            Self::Use | Self::Query(_) => TypeId::OBJECT,
        }
    }

    pub fn descriptor(self) -> &'a [u8] {
        match self {
            Self::Method { descriptor, .. } | Self::Exact { descriptor, .. } => descriptor,
            Self::Give(_) | Self::Use | Self::Query(_) => b"()V",
        }
    }
}

impl<'a> Program<'a> {
    /// `None` if the call cannot have such a receiver, or does nothing with references.
    pub fn dispatch(&mut self, receiver: TypeId, selector: SelectorId) -> Option<MethodId> {
        if let Some(&known) = self.targets.get(&(receiver, selector)) {
            return known;
        }
        let target = self.target(receiver, selector).map(|kind| self.methods.id(kind));
        *self.targets.entry((receiver, selector)).or_insert(target)
    }

    fn target(&mut self, receiver: TypeId, id: SelectorId) -> Option<MethodKind<'a>> {
        let selector = self.selectors[id];
        let object = self.types.narrow(receiver, selector.owner())?;
        match (selector, self.types[object].shape) {
            (Selector::Query(query), _) => Some(MethodKind::Reflection(query.subject(self, object)?, query)),
            // What callers hold is used in every way already.
            (Selector::Use | Selector::Give(_), Shape::Held(_)) | (Selector::Use, Shape::Reflected(_)) => {
                None
            }
            (_, Shape::Held(bound)) => Some(MethodKind::HeldCall(bound, id)),
            (Selector::Use, _) => Some(MethodKind::Use(object)),
            (Selector::Exact { method, .. }, _) => Some(self.methods[method]),
            (Selector::Give(given_as), _) => {
                self.types[object].is_analysed().then_some(MethodKind::Callbacks { object, given_as })
            }
            (Selector::Method { owner, name, descriptor }, _) => {
                match self.implementation(object, name, descriptor) {
                    Implementation::Analysed(method) => Some(self.methods[method]),
                    Implementation::Modelled(found) => self.summary(object, owner, found),
                    // A downcast of an object that is only known by a supertype.
                    _ if self.types[object].origin == Origin::Modelled => {
                        let Implementation::Modelled(found) = self.implementation(owner, name, descriptor)
                        else {
                            return None;
                        };
                        self.summary(object, owner, found)
                    }
                    _ => Some(MethodKind::Unseen { descriptor, has_receiver: true }),
                }
            }
        }
    }

    fn summary(&mut self, object: TypeId, owner: TypeId, found: Declaration) -> Option<MethodKind<'a>> {
        let member = self.member(found);
        let is_inherited = self.types[object].is_analysed();
        if let Some(method) = ObjectMethod::of(member) {
            let has_contents =
                if is_inherited { found.class != TypeId::OBJECT } else { !slots_of(self, object).is_empty() };
            let contents = MethodKind::Contents(if has_contents { object } else { TypeId::OBJECT }, method);
            return (has_contents || method == ObjectMethod::ToString).then_some(contents);
        }
        if is_inherited && member.is(access::ABSTRACT) {
            return Some(MethodKind::Unseen { descriptor: member.descriptor, has_receiver: true });
        }
        // One summary serves all the modelled classes that a call can meet.
        let of = match self.implementation(owner, member.name, member.descriptor) {
            Implementation::Modelled(declared) if !is_inherited => declared,
            _ => found,
        };
        (is_inherited || has_effect(member)).then_some(MethodKind::Summary { of, is_inherited })
    }

    pub(in crate::points_to) fn implementation(
        &mut self,
        class: TypeId,
        name: &'a [u8],
        descriptor: &'a [u8],
    ) -> Implementation {
        let found = self.resolve(class, name, descriptor);
        let is_open = !found.is_ok_and(|it| !self.member(it).is(access::ABSTRACT));
        if let Shape::Lambda(lambda) = self.types[class].shape
            && is_open
            && lambda.name == name
            && method_slots(lambda.descriptor).map(|it| it.0) == method_slots(descriptor).map(|it| it.0)
        {
            return Implementation::Analysed(self.methods.id(MethodKind::Lambda(class)));
        }
        match found {
            Ok(found) if !self.types[found.class].is_analysed() => Implementation::Modelled(found),
            Ok(found) if self.member(found).attribute("Code").is_some() => {
                Implementation::Analysed(self.code(found))
            }
            Ok(_) => Implementation::Abstract,
            Err(class) => Implementation::Missing(class),
        }
    }

    /// The declaration that a call finds from a class on, or else the class that may have it.
    pub(in crate::points_to) fn resolve(
        &mut self,
        class: TypeId,
        name: &'a [u8],
        descriptor: &'a [u8],
    ) -> Result<Declaration, TypeId> {
        match self.types.hierarchy.resolve(MemberRef { owner: self.types[class].name, name, descriptor }) {
            Resolved::Method(found) => Ok(self.declaration(found)),
            Resolved::Missing(class) => Err(self.types.named(class)),
        }
    }
}
