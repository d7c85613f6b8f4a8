//! Virtual dispatch: finds the method that a message runs on an object of some type.

use ducat_classfile::access;
use ducat_classfile::descriptor::method_slots;

use super::tables::Program;
use crate::points_to::ir::{
    Declaration, Lambda, Message, MessageId, MethodId, MethodKind, ObjectMethod, Query, ReceiverClass,
    Reflected, Shape, Type, TypeId, mentions_class,
};

/// What a type has for a method's name and descriptor.
pub(crate) enum Implementation {
    Analysed(MethodId),
    Modelled(Declaration),
    /// An analysed class declares it without code.
    Abstract,
    /// It may be in this class, which is not on the class path.
    Missing(TypeId),
}

impl<'a> Program<'a> {
    /// `None` if the message cannot have such a receiver, or does nothing with references.
    pub fn dispatch(&mut self, receiver: TypeId, message: MessageId) -> Option<MethodId> {
        if let Some(&known) = self.targets.get(&(receiver, message)) {
            return known;
        }
        let target = self.target(receiver, message).map(|kind| self.methods.intern(kind));
        self.targets.insert((receiver, message), target);
        target
    }

    fn target(&mut self, receiver: TypeId, id: MessageId) -> Option<MethodKind<'a>> {
        let message = self.messages[id];
        let object = self.types.narrow(receiver, message.owner())?;
        match (message, self.types[object].shape) {
            (Message::Query(query), _) => {
                Some(MethodKind::Reflection(subject_of(query, object, &self.types[object])?, query))
            }
            // What is held is already used in every way.
            (Message::Use | Message::Give(_), Shape::Held(_)) => None,
            (_, Shape::Held(bound)) => Some(MethodKind::HeldCall(bound, id)),
            (Message::Use, Shape::Reflected(_)) => None,
            (Message::Use, _) => Some(MethodKind::Use(object)),
            (Message::Exact { method, .. }, _) => Some(self.methods[method]),
            (Message::Give(given_as), _) => {
                self.types[object].is_analysed().then_some(MethodKind::Callbacks { object, given_as })
            }
            (Message::Method { owner, name, descriptor }, _) => {
                self.method_target(object, owner, name, descriptor)
            }
        }
    }

    /// The target of an ordinary call, which names a method of `owner`.
    fn method_target(
        &mut self,
        object: TypeId,
        owner: TypeId,
        name: &'a [u8],
        descriptor: &'a [u8],
    ) -> Option<MethodKind<'a>> {
        match self.implementation(object, name, descriptor) {
            Implementation::Analysed(method) => Some(self.methods[method]),
            Implementation::Modelled(found) => self.model_of(object, owner, found),
            // The object is only known by a supertype, and was cast down to `owner`.
            _ if self.types[object].is_modelled() => match self.implementation(owner, name, descriptor) {
                Implementation::Modelled(found) => self.model_of(object, owner, found),
                _ => None,
            },
            _ => Some(MethodKind::Unseen { descriptor, receiver: Some(TypeId::OBJECT) }),
        }
    }

    /// The model for a call that runs the modelled method `found` on `object`.
    fn model_of(&mut self, object: TypeId, owner: TypeId, found: Declaration) -> Option<MethodKind<'a>> {
        let member = self.member(found);
        let is_inherited = self.types[object].is_analysed();
        if let Some(method) = ObjectMethod::of(member) {
            let has_contents =
                if is_inherited { found.class != TypeId::OBJECT } else { !self.slots_of(object).is_empty() };
            if has_contents {
                return Some(MethodKind::Contents(object, method));
            }
            // Without contents, all that is left to do is to return a string.
            return (method == ObjectMethod::ToString)
                .then_some(MethodKind::Contents(TypeId::OBJECT, method));
        }
        if is_inherited && member.is(access::ABSTRACT) {
            return Some(MethodKind::Unseen {
                descriptor: member.descriptor,
                receiver: Some(TypeId::OBJECT),
            });
        }
        let named = self.implementation(owner, member.name, member.descriptor);
        if is_inherited {
            return Some(MethodKind::Summary { of: found, receiver: ReceiverClass::Analysed });
        }
        // The summary of the method that the call names serves all the modelled classes that it can meet.
        let of = if let Implementation::Modelled(named) = named { named } else { found };
        mentions_class(member.descriptor)
            .then_some(MethodKind::Summary { of, receiver: ReceiverClass::Modelled })
    }

    pub fn implementation(&mut self, class: TypeId, name: &'a [u8], descriptor: &'a [u8]) -> Implementation {
        let found = self.resolve(class, name, descriptor);
        let has_default = found.is_ok_and(|found| !self.member(found).is(access::ABSTRACT));
        if let Shape::Lambda(lambda) = self.types[class].shape
            && !has_default
            && implements(lambda, name, descriptor)
        {
            return Implementation::Analysed(self.methods.intern(MethodKind::Lambda(class)));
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
}

/// A lambda also has the bridges of its method, whose descriptors differ only in their classes.
fn implements(lambda: Lambda, name: &[u8], descriptor: &[u8]) -> bool {
    let argument_slots = |descriptor| method_slots(descriptor).map(|(arguments, _)| arguments);
    lambda.name == name && argument_slots(lambda.descriptor) == argument_slots(descriptor)
}

/// The type that the answer to a query depends on. `None` if the object has no answer.
fn subject_of(query: Query, id: TypeId, object: &Type) -> Option<TypeId> {
    match (query, object.shape) {
        (Query::GetClass, Shape::Class) if object.is_analysed() => Some(id),
        (Query::GetClass, _) => Some(Query::UNKNOWN),
        (Query::Cast(_), Shape::Reflected(Reflected::Instance)) => Some(Query::UNKNOWN),
        (Query::Cast(_), _) => None,
        (_, Shape::Held(TypeId::OBJECT)) => Some(Query::UNKNOWN),
        // Rapid type analysis puts every query to every type.
        _ if !can_answer(query, object) => None,
        (_, Shape::Reflected(_)) => Some(id),
        _ => Some(Query::UNKNOWN),
    }
}

fn can_answer(query: Query, object: &Type) -> bool {
    let class = object.name;
    match query {
        Query::ForName | Query::Named(..) => class == b"java/lang/String",
        Query::Invoke => class == b"java/lang/reflect/Method",
        Query::Access => class == b"java/lang/reflect/Field",
        Query::NewInstance => class == b"java/lang/Class" || class == b"java/lang/reflect/Constructor",
        _ => class == b"java/lang/Class",
    }
}
