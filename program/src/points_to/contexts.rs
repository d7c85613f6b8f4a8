//! Which calls of a method are told apart.

use ducat_classfile::access;

use super::heap::ObjectId;
use super::models::passes_objects_on;
use super::program::{MethodId, MethodKind, Program};
use super::table::{Id, Table, id};
use super::types::TypeId;

id!(
    /// A method in one context.
    InstanceId
);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sensitivity {
    /// Only the models have contexts, which keeps containers apart.
    None,
    Object,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub method: MethodId,
    pub statement: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Context {
    None,
    Receiver(ObjectId),
    /// The call of a static method, and the receiver of its caller.
    Static(Place, Option<ObjectId>),
    /// A model stands in the place of its call.
    Inlined(InstanceId, u32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Instance {
    pub method: MethodId,
    pub context: Context,
}

/// How many instances a method gets.
#[derive(Clone, Copy)]
enum Spread {
    One,
    PerReceiver,
    PerStaticCall,
    Inlined,
}

pub(super) struct Contexts {
    sensitivity: Sensitivity,
    pub instances: Table<InstanceId, Instance>,
    spreads: Vec<Option<Spread>>,
}

impl Contexts {
    pub fn new(sensitivity: Sensitivity) -> Self {
        Self { sensitivity, instances: Table::default(), spreads: Vec::new() }
    }

    /// The instance of `method` that a statement of `caller` runs.
    pub fn callee(
        &mut self,
        (caller, statement): (InstanceId, u32),
        method: MethodId,
        receiver: Option<ObjectId>,
        program: &Program,
    ) -> Instance {
        let (outer, on_receiver) =
            (self.instances[caller], receiver.map_or(Context::None, Context::Receiver));
        let call = Place { method: outer.method, statement };
        let context = match (self.spread(method, program), outer.context) {
            (Spread::One, _) | (Spread::Inlined, Context::Inlined(..)) => Context::None,
            (Spread::PerReceiver, _) => on_receiver,
            (Spread::Inlined, _) => Context::Inlined(caller, statement),
            (Spread::PerStaticCall, Context::Receiver(object)) => Context::Static(call, Some(object)),
            (Spread::PerStaticCall, Context::Static(_, object)) => Context::Static(call, object),
            (Spread::PerStaticCall, _) => Context::Static(call, None),
        };
        Instance { method, context }
    }

    fn spread(&mut self, method: MethodId, program: &Program) -> Spread {
        if self.spreads.len() <= method.position() {
            self.spreads.resize(program.methods.len(), None);
        }
        let is_sensitive = self.sensitivity == Sensitivity::Object;
        *self.spreads[method.position()].get_or_insert_with(|| match program.methods[method] {
            MethodKind::Code(_) | MethodKind::Lambda(_) if !is_sensitive => Spread::One,
            MethodKind::Code(code) => match program.member(code) {
                member if !member.is(access::STATIC) => Spread::PerReceiver,
                member if member.descriptor.contains(&b';') => Spread::PerStaticCall,
                _ => Spread::One,
            },
            MethodKind::Contents(TypeId::OBJECT, _) => Spread::One,
            MethodKind::Lambda(_)
            | MethodKind::Callbacks { .. }
            | MethodKind::Use(_)
            | MethodKind::Contents(..) => Spread::PerReceiver,
            MethodKind::Summary { of, .. } if passes_objects_on(program, of) => Spread::Inlined,
            MethodKind::Reflection(_, query) if query.passes_objects_on() => Spread::Inlined,
            _ => Spread::One,
        })
    }
}
