//! The context selector: which calls of a method are told apart.
//!
//! Contexts multiply: each object of a large recursive structure would have a context of each method, which calls all
//! the others. So a method gets new contexts until its copies have [`STATEMENTS_PER_METHOD`] in all. Then it is
//! *saturated*, and its further calls share the empty context. That leaves a getter or a constructor hundreds.

use ducat_classfile::access;
use index_vec::IndexVec;
use rustc_hash::FxHashSet;

use super::elements::{CallSite, Context, CsCallSite, CsMethod, CsMethodId, ObjectId};
use crate::interner::Interner;
use crate::points_to::ir::{
    Declaration, MethodId, MethodKind, ObjectMethod, mentions_class, mentions_object,
};
use crate::points_to::models::{generic_library_method, passes_objects_on};
use crate::points_to::program::Program;

const STATEMENTS_PER_METHOD: usize = 4096;
const MIN_CONTEXTS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Precision {
    /// Andersen's analysis. Only the models have contexts, which keeps containers apart.
    Insensitive,
    /// Object sensitivity (Milanova, Rountev and Ryder), as long as the budget lasts.
    Object,
}

/// Whether a model also gets contexts that keep no objects apart, but only the methods that it calls back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Callbacks {
    /// Enough for points-to sets. In the call graph, each `append(Object)` calls every `toString` that any does.
    Shared,
    Apart,
}

/// Which contexts a method gets.
#[derive(Clone, Copy)]
enum Policy {
    None,
    PerReceiver,
    PerCallSite,
    Inlined,
}

#[derive(Clone, Copy)]
struct MethodState {
    policy: Policy,
    contexts_left: usize,
}

pub(super) struct ContextSelector {
    precision: Precision,
    pub callbacks: Callbacks,
    pub cs_methods: Interner<CsMethodId, CsMethod>,
    /// `None` for a method that has not been called yet.
    states: IndexVec<MethodId, Option<MethodState>>,
    pub saturated: FxHashSet<MethodId>,
}

impl ContextSelector {
    pub fn new(precision: Precision, callbacks: Callbacks) -> Self {
        Self {
            precision,
            callbacks,
            cs_methods: Interner::default(),
            states: IndexVec::new(),
            saturated: FxHashSet::default(),
        }
    }

    pub fn in_empty_context(&mut self, method: MethodId) -> CsMethodId {
        self.cs_methods.intern(CsMethod { method, context: Context::Empty })
    }

    /// `method` in the context that a call gives it.
    pub fn select(
        &mut self,
        call: CsCallSite,
        method: MethodId,
        receiver: Option<ObjectId>,
        program: &mut Program,
    ) -> CsMethodId {
        let MethodState { policy, contexts_left } = self.state_of(method, program);
        let callee = CsMethod { method, context: self.context_of(policy, call, receiver) };
        if let Some(known) = self.cs_methods.find(&callee) {
            return known;
        }
        if contexts_left == 0 {
            self.saturated.insert(method);
            return self.in_empty_context(method);
        }
        self.states[method] = Some(MethodState { policy, contexts_left: contexts_left - 1 });
        self.cs_methods.intern(callee)
    }

    fn context_of(&self, policy: Policy, call: CsCallSite, receiver: Option<ObjectId>) -> Context {
        let caller = self.cs_methods[call.caller];
        match policy {
            Policy::None => Context::Empty,
            Policy::PerReceiver => receiver.map_or(Context::Empty, Context::Receiver),
            Policy::PerCallSite => {
                let callers_receiver = match caller.context {
                    Context::Receiver(object) => Some(object),
                    Context::Static(_, object) => object,
                    Context::Empty | Context::Inlined(_) => None,
                };
                Context::Static(
                    CallSite { method: caller.method, statement: call.statement },
                    callers_receiver,
                )
            }
            // Models are inlined one level deep, since they may call each other in a circle.
            Policy::Inlined if matches!(caller.context, Context::Inlined(_)) => Context::Empty,
            Policy::Inlined => Context::Inlined(call),
        }
    }

    fn state_of(&mut self, method: MethodId, program: &mut Program) -> MethodState {
        if let Some(&Some(known)) = self.states.get(method) {
            return known;
        }
        let policy = self.policy_of(method, program);
        let contexts_left = match program.methods[method] {
            MethodKind::Code(_) | MethodKind::Contents(..) => {
                let statements = program.body(method).statements.len().max(1);
                (STATEMENTS_PER_METHOD / statements).max(MIN_CONTEXTS)
            }
            _ => usize::MAX,
        };
        let state = MethodState { policy, contexts_left };
        self.states.resize(program.methods.len(), None);
        self.states[method] = Some(state);
        state
    }

    fn policy_of(&self, method: MethodId, program: &mut Program) -> Policy {
        let keeps_callbacks_apart = self.callbacks == Callbacks::Apart;
        let kind = program.methods[method];
        match kind {
            MethodKind::Code(_) | MethodKind::Lambda(_) if self.precision == Precision::Insensitive => {
                Policy::None
            }
            MethodKind::Code(code) => policy_of_code(code, program),
            MethodKind::Lambda(_) | MethodKind::Callbacks { .. } => Policy::PerReceiver,
            MethodKind::Contents(_, method) if keeps_callbacks_apart || method == ObjectMethod::Equals => {
                Policy::PerReceiver
            }
            MethodKind::Summary { of, .. } if passes_objects_on(program, of) => Policy::Inlined,
            // A body that may throw is one that makes calls.
            MethodKind::Summary { .. } if keeps_callbacks_apart && program.body(method).may_throw => {
                Policy::Inlined
            }
            MethodKind::HeldCall(bound, message)
                if generic_library_method(program, bound, message).is_some() =>
            {
                Policy::Inlined
            }
            MethodKind::Reflection(_, query) if query.passes_objects_on() => Policy::Inlined,
            _ => Policy::None,
        }
    }
}

fn policy_of_code(code: Declaration, program: &Program) -> Policy {
    let class = &program.types[code.class];
    let method = program.member(code);
    // In a library, only containers and the like are worth contexts, since they pass the project's objects on.
    let is_worth_contexts = class.is_project() || class.is_generic || mentions_object(method.descriptor);
    if !is_worth_contexts {
        Policy::None
    } else if !method.is(access::STATIC) {
        Policy::PerReceiver
    } else if mentions_class(method.descriptor) {
        Policy::PerCallSite
    } else {
        Policy::None
    }
}
