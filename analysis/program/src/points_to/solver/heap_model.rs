//! Which objects are told apart.

use crate::points_to::contexts::{Context, Contexts, InstanceId, Place};
use crate::points_to::table::{Table, id};
use crate::points_to::types::{Shape, TypeId, Types};

id!(ObjectId);

/// What tells apart the objects that one statement creates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    None,
    /// Where the receiver was created, or the call of a static method.
    Place(Place),
    Instance(InstanceId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::points_to) struct Object {
    pub class: TypeId,
    /// `None` if it stands for all of its class.
    pub place: Option<Place>,
    owner: Owner,
}

#[derive(Default)]
pub(in crate::points_to) struct Heap {
    pub objects: Table<ObjectId, Object>,
}

impl Heap {
    pub fn only(&mut self, class: TypeId) -> ObjectId {
        self.objects.id(Object { class, place: None, owner: Owner::None })
    }

    /// The object that a statement of an instance creates.
    ///
    /// A container belongs to the instance, context and all. An analysed object has only one step of that context,
    /// since it becomes a context itself. Strings and the JDK's other plain values are one object for each class.
    pub fn create(
        &mut self,
        class: TypeId,
        at: (InstanceId, u32),
        types: &Types,
        contexts: &Contexts,
    ) -> ObjectId {
        let created = &types[class];
        let instance = contexts.instances[at.0];
        let is_container = match created.shape {
            Shape::Held(_) | Shape::Reflected(_) => return self.only(class),
            _ if created.is_analysed() => false,
            _ if types.element_of(class).is_some() => true,
            _ if created.is_generic && !created.name.starts_with(b"java/lang/Class") => true,
            _ => return self.only(class),
        };
        let owner = match instance.context {
            _ if is_container => Owner::Instance(at.0),
            _ if types.extends(class, "java/lang/Throwable") => Owner::None,
            // The parts of a tree make each other, and end up in the same fields.
            Context::Receiver(maker) | Context::Static(_, Some(maker))
                if types.are_kin(self.objects[maker].class, class) =>
            {
                Owner::None
            }
            Context::Receiver(receiver) => self.objects[receiver].place.map_or(Owner::None, Owner::Place),
            Context::Static(call, _) => Owner::Place(call),
            Context::None | Context::Inlined(..) => Owner::None,
        };
        self.objects.id(Object {
            class,
            place: Some(Place { method: instance.method, statement: at.1 }),
            owner,
        })
    }
}
