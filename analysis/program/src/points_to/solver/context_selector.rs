//! Which calls of a method are told apart.

use ducat_classfile::{Member, access};
use rustc_hash::FxHashSet;

use crate::points_to::heap::ObjectId;
use crate::points_to::models::{ObjectMethod, passes_objects_on};
use crate::points_to::program::{MethodId, MethodKind, Program};
use crate::points_to::table::{Id, Table, id};
use crate::points_to::types::{Origin, Type, names_object};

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
pub(crate) struct Place {
    pub method: MethodId,
    pub statement: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::points_to) enum Context {
    None,
    Receiver(ObjectId),
    /// The call of a static method, and the receiver of its caller.
    Static(Place, Option<ObjectId>),
    /// A model stands in the place of its call.
    Inlined(InstanceId, u32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::points_to) struct Instance {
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

/// Contexts multiply: each object of a large recursive structure would have an instance of each method, which calls
/// all the others. So a method gets instances until they have this many statements in all, and its further calls share
/// one. That leaves a getter or a constructor hundreds.
const STATEMENTS_PER_METHOD: usize = 4096;
const MIN_INSTANCES: usize = 8;

#[derive(Clone, Copy)]
struct Allowance {
    spread: Spread,
    instances: usize,
}

pub(in crate::points_to) struct Contexts {
    sensitivity: Sensitivity,
    /// Whether models also get contexts that only keep their callbacks apart, and no objects.
    pub parts_callbacks: bool,
    pub instances: Table<InstanceId, Instance>,
    allowances: Vec<Option<Allowance>>,
    /// The methods that have used theirs up.
    pub crowded: FxHashSet<MethodId>,
}

impl Contexts {
    pub fn new(sensitivity: Sensitivity) -> Self {
        Self {
            sensitivity,
            parts_callbacks: false,
            instances: Table::default(),
            allowances: Vec::new(),
            crowded: FxHashSet::default(),
        }
    }

    /// The instance of `method` that a statement of `caller` runs.
    pub fn callee(
        &mut self,
        (caller, statement): (InstanceId, u32),
        method: MethodId,
        receiver: Option<ObjectId>,
        program: &mut Program,
    ) -> InstanceId {
        if self.allowances.len() <= method.position() {
            self.allowances.resize(program.methods.len(), None);
        }
        let allowance = self.allowances[method.position()]
            .get_or_insert_with(|| Allowance::of(method, self.sensitivity, self.parts_callbacks, program));
        let outer = self.instances[caller];
        let call = Place { method: outer.method, statement };
        let context = match (allowance.spread, outer.context) {
            (Spread::One, _) | (Spread::Inlined, Context::Inlined(..)) => Context::None,
            (Spread::PerReceiver, _) => receiver.map_or(Context::None, Context::Receiver),
            (Spread::Inlined, _) => Context::Inlined(caller, statement),
            (Spread::PerStaticCall, Context::Receiver(object)) => Context::Static(call, Some(object)),
            (Spread::PerStaticCall, Context::Static(_, object)) => Context::Static(call, object),
            (Spread::PerStaticCall, _) => Context::Static(call, None),
        };
        let instance = Instance { method, context };
        self.instances.find(&instance).unwrap_or_else(|| match allowance.instances.checked_sub(1) {
            Some(left) => {
                allowance.instances = left;
                self.instances.id(instance)
            }
            None => {
                self.crowded.insert(method);
                self.instances.id(Instance { method, context: Context::None })
            }
        })
    }
}

impl Allowance {
    fn of(method: MethodId, sensitivity: Sensitivity, parts_callbacks: bool, program: &mut Program) -> Self {
        let kind = program.methods[method];
        let spread = match kind {
            MethodKind::Code(_) | MethodKind::Lambda(_) if sensitivity == Sensitivity::None => Spread::One,
            MethodKind::Code(code) => match program.member(code) {
                member if !is_worth_contexts(&program.types[code.class], member) => Spread::One,
                member if !member.is(access::STATIC) => Spread::PerReceiver,
                member if member.descriptor.contains(&b';') => Spread::PerStaticCall,
                _ => Spread::One,
            },
            MethodKind::Lambda(_)
            | MethodKind::Callbacks { .. }
            | MethodKind::Contents(_, ObjectMethod::Equals) => Spread::PerReceiver,
            MethodKind::Summary { of, .. } if passes_objects_on(program, of) => Spread::Inlined,
            MethodKind::Summary { .. } if parts_callbacks && program.body(method).may_throw => {
                Spread::Inlined
            }
            MethodKind::Contents(..) if parts_callbacks => Spread::PerReceiver,
            MethodKind::Reflection(_, query) if query.passes_objects_on() => Spread::Inlined,
            _ => Spread::One,
        };
        let instances = match kind {
            MethodKind::Code(_) | MethodKind::Contents(..) => {
                (STATEMENTS_PER_METHOD / program.body(method).statements.len().max(1)).max(MIN_INSTANCES)
            }
            _ => usize::MAX,
        };
        Self { spread, instances }
    }
}

/// Of a library, only containers and the like are, which can pass the project's objects on.
fn is_worth_contexts(class: &Type, member: &Member) -> bool {
    class.origin == Origin::Project || class.is_generic || names_object(member.descriptor)
}
