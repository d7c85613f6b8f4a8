//! The heap model: which objects are told apart.
//!
//! | Kind of object | One for each |
//! |---|---|
//! | An array or a modelled container | Allocation site, and whole context of the creating method |
//! | An analysed object | Allocation site, and one step of that context, since it becomes a context itself |
//! | A string, any other plain value of the JDK, a stand-in or a reflected constant | Type |

use std::ops::Index;

use super::elements::{AllocationSite, Context, CsMethod, CsMethodId, HeapContext, Object, ObjectId};
use crate::interner::Interner;
use crate::points_to::ir::{Shape, StatementId, TypeId, Types};

#[derive(Default)]
pub(super) struct HeapModel {
    objects: Interner<ObjectId, Object>,
}

impl Index<ObjectId> for HeapModel {
    type Output = Object;

    fn index(&self, object: ObjectId) -> &Object {
        &self.objects[object]
    }
}

impl HeapModel {
    /// The object that stands for all of a type.
    pub fn merged_object(&mut self, class: TypeId) -> ObjectId {
        self.objects.intern(Object { class, site: None, context: HeapContext::Empty })
    }

    /// The object that a statement creates. `creator` is what `creator_id` stands for.
    pub fn allocate(
        &mut self,
        class: TypeId,
        creator_id: CsMethodId,
        creator: CsMethod,
        statement: StatementId,
        types: &Types,
    ) -> ObjectId {
        let created = &types[class];
        let context = if matches!(created.shape, Shape::Held(_) | Shape::Reflected(_)) {
            return self.merged_object(class);
        } else if created.is_analysed() {
            self.context_of_analysed_object(class, creator.context, types)
        } else if created.is_container() || types.element_of(class).is_some() {
            HeapContext::Method(creator_id)
        } else {
            return self.merged_object(class);
        };
        let site = AllocationSite { method: creator.method, statement };
        self.objects.intern(Object { class, site: Some(site), context })
    }

    fn context_of_analysed_object(&self, class: TypeId, context: Context, types: &Types) -> HeapContext {
        if types.extends(class, "java/lang/Throwable") {
            return HeapContext::Empty;
        }
        match context {
            // The nodes of a tree make each other, and end up in the same fields.
            Context::Receiver(maker) | Context::Static(_, Some(maker))
                if types.share_analysed_superclass(self[maker].class, class) =>
            {
                HeapContext::Empty
            }
            Context::Receiver(receiver) => {
                self[receiver].site.map_or(HeapContext::Empty, HeapContext::Receiver)
            }
            Context::Static(call_site, _) => HeapContext::Static(call_site),
            Context::Empty | Context::Inlined(_) => HeapContext::Empty,
        }
    }
}
