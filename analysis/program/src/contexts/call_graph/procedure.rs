//! A node of the call graph.

use std::rc::Rc;

use ducat_classfile::{access, display};
use fixedbitset::FixedBitSet;
use index_vec::define_index_type;
use rustc_hash::FxHashMap;

use crate::points_to::{
    Body, Call, CsMethodId, EntryKind, MethodId, MethodKind, Object, Shape, Solver, Statement, StatementId,
    TypeId, Types, Var,
};

/// The parts of names under `java/util/concurrent/` whose classes run what they are given on another thread.
const SCHEDULERS: [&str; 4] = ["Executor", "Future", "ForkJoin", "CompletionS"];

define_index_type! {
    pub struct ProcedureId = u32;
}

define_index_type! {
    /// A strongly connected component of the call graph: one procedure, or a whole recursion.
    pub struct SccId = u32;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scc {
    pub id: SccId,
    pub is_recursive: bool,
}

/// A method with code, a lambda, or one instance of a model.
pub struct Procedure<'a> {
    pub method: MethodId,
    pub kind: MethodKind<'a>,
    pub body: Rc<Body>,
    /// What each call statement can run.
    pub targets: FxHashMap<StatementId, Vec<Target>>,
    /// Whether no chain leads to it: it is an entry point or an initialiser, or it runs on another thread.
    pub starts_chains: bool,
    pub scc: Scc,
    instances: Vec<CsMethodId>,
    /// The variables that can hold an object of a [followed](is_followed) class.
    followed_variables: FixedBitSet,
}

pub struct Target {
    pub callee: ProcedureId,
    /// The classes of receiver that dispatch to the callee, in order. `None` if it runs whatever the receiver.
    pub receivers: Option<Vec<TypeId>>,
}

impl<'a> Procedure<'a> {
    /// It has no instances, no targets and no true SCC yet.
    pub(super) fn new(solver: &mut Solver<'_, 'a>, method: MethodId) -> Self {
        let kind = solver.program.methods[method];
        let body = solver.program.body(method);
        let starts_chains = match kind {
            MethodKind::Entry(..) | MethodKind::Callers | MethodKind::Use(_) | MethodKind::Initialiser(_) => {
                true
            }
            MethodKind::Summary { of, .. } => starts_threads(solver.program.types[of.class].name),
            _ => false,
        };
        Self {
            method,
            kind,
            targets: FxHashMap::default(),
            starts_chains,
            scc: Scc { id: SccId::new(0), is_recursive: false },
            instances: Vec::new(),
            followed_variables: FixedBitSet::with_capacity(body.variables.len()),
            body,
        }
    }

    pub(super) fn add_instance(&mut self, solver: &Solver, instance: CsMethodId) {
        self.instances.push(instance);
        for variable in self.body.variables.indices() {
            let mut objects = solver.points_to(instance, variable);
            if !self.follows(variable)
                && objects.any(|object| is_followed(&solver.program.types, object.class))
            {
                self.followed_variables.insert(variable.index());
            }
        }
    }

    /// Whether a variable can hold more than strings and the like.
    pub fn follows(&self, variable: Var) -> bool {
        self.followed_variables[variable.index()]
    }

    pub fn followed_variables(&self) -> impl Iterator<Item = Var> {
        self.followed_variables.ones().map(Var::from_usize)
    }

    /// The objects that a variable can hold in any instance. One may come more than once.
    pub fn points_to(&self, solver: &Solver, variable: Var) -> impl Iterator<Item = Object> {
        self.instances.iter().flat_map(move |&instance| solver.points_to(instance, variable))
    }

    pub fn statements(&self) -> impl Iterator<Item = (StatementId, &Statement)> {
        self.body.statements.iter_enumerated()
    }

    pub fn calls(&self) -> impl Iterator<Item = (StatementId, &Call)> {
        self.statements().filter_map(|(id, statement)| match statement {
            Statement::Call(call) => Some((id, call)),
            _ => None,
        })
    }

    /// One may come more than once.
    pub fn callees(&self) -> impl Iterator<Item = ProcedureId> {
        self.targets.values().flatten().map(|target| target.callee)
    }

    /// Whether it is a model whose statements each run at most once in a call.
    pub fn is_straight_line_model(&self) -> bool {
        matches!(
            self.kind,
            MethodKind::Lambda(_) | MethodKind::Initialiser(_) | MethodKind::Entry(_, EntryKind::Main)
        )
    }

    /// The label of a statement's instruction. A model has no instructions, and gives 0.
    pub fn label(&self, statement: StatementId) -> u16 {
        self.body.labels.get(statement).copied().unwrap_or(0)
    }

    /// Where the object of a `New` counts as created: at the call of its constructor, as a stack trace has it.
    pub fn constructor_call(&self, new: StatementId, types: &Types) -> StatementId {
        let Statement::New { class, to } = self.body.statements[new] else { return new };
        let has_constructor =
            types[class].shape == Shape::Class && types[class].is_analysed() && !self.body.labels.is_empty();
        match self.body.dereferences[to].first() {
            Some(&first_use) if has_constructor => first_use,
            _ => new,
        }
    }
}

/// Whether objects of a class can have fields of the project, or hold objects that do.
pub fn is_followed(types: &Types, class: TypeId) -> bool {
    let found = &types[class];
    match found.shape {
        Shape::Reflected(_) => false,
        _ if found.is_analysed() || types.element_of(class).is_some() => true,
        Shape::Held(bound) => !found.is(access::FINAL) || is_followed(types, bound),
        _ => found.is_container(),
    }
}

fn starts_threads(class: &[u8]) -> bool {
    let in_package = class.strip_prefix(b"java/util/concurrent/").map(display);
    matches!(class, b"java/lang/Thread" | b"java/util/Timer")
        || class.starts_with(b"java/lang/Thread$Builder")
        || in_package.is_some_and(|name| SCHEDULERS.iter().any(|part| name.contains(part)))
}
