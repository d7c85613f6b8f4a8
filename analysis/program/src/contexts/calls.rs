//! The call graph that a class analysis has found, in units from the bottom up.

use std::rc::Rc;

use ducat_classfile::access;
use fixedbitset::FixedBitSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use super::chains::{Home, UnitId};
use crate::points_to::{
    Body, Call, Callee, Id, InstanceId, MethodId, MethodKind, Role, Shape, Solver, Statement, TypeId, Types,
    Var, id,
};

/// The parts of names under `java/util/concurrent/` whose classes run what they are given on another thread.
const SCHEDULERS: [&str; 4] = ["Executor", "Future", "ForkJoin", "CompletionS"];

/// The methods and models of one recursion, past which it is a tangle.
const MAX_MEMBERS: usize = 500;

id!(
    /// A method with code, or a model in one context.
    ProcedureId
);

pub(super) struct Procedure<'a> {
    pub method: MethodId,
    pub kind: MethodKind<'a>,
    pub body: Rc<Body>,
    pub instances: Vec<InstanceId>,
    /// The variables that can hold more than strings and the like.
    pub live: FixedBitSet,
    /// By the number of the statement.
    pub targets: FxHashMap<u32, Vec<Target>>,
    /// Whether no chain leads to it: it is an entry point, an initialiser, or runs on another thread.
    pub is_top: bool,
    pub home: Home,
}

pub(super) struct Target {
    pub callee: ProcedureId,
    /// The classes that it is called for. `None` if it is called whatever the receiver.
    pub receivers: Option<Vec<TypeId>>,
}

pub(super) struct CallGraph<'a> {
    pub procedures: Vec<Procedure<'a>>,
    /// Callees come before their callers. The last unit has all that is at the top.
    pub units: Vec<Vec<ProcedureId>>,
    /// Only those with code.
    pub by_method: FxHashMap<MethodId, ProcedureId>,
}

/// Whether objects of a type can have or hold fields of the project.
pub(super) fn is_followed(types: &Types, class: TypeId) -> bool {
    let found = &types[class];
    match found.shape {
        Shape::Reflected(_) => false,
        _ if found.is_analysed() || types.element_of(class).is_some() => true,
        Shape::Held(bound) => !found.is(access::FINAL) || is_followed(types, bound),
        _ => found.is_generic && !found.name.starts_with(b"java/lang/Class"),
    }
}

fn starts_threads(class: &[u8]) -> bool {
    let in_package = class.strip_prefix(b"java/util/concurrent/").map(ducat_classfile::display);
    matches!(class, b"java/lang/Thread" | b"java/util/Timer")
        || class.starts_with(b"java/lang/Thread$Builder")
        || in_package.is_some_and(|name| SCHEDULERS.iter().any(|part| name.contains(part)))
}

impl<'a> Procedure<'a> {
    fn new(solver: &mut Solver<'_, 'a>, method: MethodId) -> Self {
        let kind = solver.program.methods[method];
        let body = solver.program.body(method);
        let is_top = match kind {
            MethodKind::Entry(..) | MethodKind::Callers | MethodKind::Use(_) | MethodKind::Initialiser(_) => {
                true
            }
            MethodKind::Summary { of, .. } => starts_threads(solver.program.types[of.class].name),
            _ => false,
        };
        let live = FixedBitSet::with_capacity(body.variables.len());
        let home = Home { unit: UnitId(0), is_recursive: false };
        Self { method, kind, body, instances: Vec::new(), live, targets: FxHashMap::default(), is_top, home }
    }

    /// Whether each of its statements runs at most once for each time that it does. It says nothing of code.
    pub fn runs_straight(&self) -> bool {
        matches!(
            self.kind,
            MethodKind::Lambda(_) | MethodKind::Initialiser(_) | MethodKind::Entry(_, Role::Main)
        )
    }

    /// 0 in a model.
    pub fn label(&self, statement: u32) -> u16 {
        self.body.labels.get(statement as usize).copied().unwrap_or(0)
    }

    /// The statement that counts as a `New`'s creation: the call of its constructor, as a stack trace has it.
    pub fn construction(&self, statement: u32, types: &Types) -> u32 {
        let Statement::New { class, to } = self.body.statements[statement as usize] else { return statement };
        let has_constructor =
            types[class].shape == Shape::Class && types[class].is_analysed() && !self.body.labels.is_empty();
        self.body.uses[to.position()].first().copied().filter(|_| has_constructor).unwrap_or(statement)
    }

    pub fn calls(&self) -> impl Iterator<Item = (u32, &Call)> {
        (0..).zip(&self.body.statements).filter_map(|(number, statement)| match statement {
            Statement::Call(call) => Some((number, call)),
            _ => None,
        })
    }
}

impl<'a> CallGraph<'a> {
    pub fn of(solver: &mut Solver<'_, 'a>) -> Self {
        let mut graph = Self { procedures: Vec::new(), units: Vec::new(), by_method: FxHashMap::default() };
        let ids: Vec<_> =
            (0..solver.instance_count()).map(|at| graph.add(solver, InstanceId::at(at))).collect();
        let calls = solver.calls().map(|(from, at, to)| (ids[from.position()], at, ids[to.position()]));
        let mut calls: Vec<_> = calls.collect();
        calls.sort_unstable();
        calls.dedup();
        let mut finder = Finder {
            held: solver.held_types(),
            solver,
            graph: &graph,
            calls: &calls,
            known: FxHashMap::default(),
        };
        let by_statement = calls.chunk_by(|one, other| (one.0, one.1) == (other.0, other.1));
        let targets: Vec<_> = by_statement.map(|it| (it[0].0, it[0].1, finder.targets(it))).collect();
        for (caller, statement, targets) in targets {
            graph.procedures[caller.position()].targets.insert(statement, targets);
        }
        graph.form_units();
        graph
    }

    fn add(&mut self, solver: &mut Solver<'_, 'a>, instance: InstanceId) -> ProcedureId {
        let method = solver.method_of(instance);
        let next = ProcedureId::at(self.procedures.len());
        let id = match solver.program.methods[method] {
            MethodKind::Code(_) | MethodKind::Lambda(_) => *self.by_method.entry(method).or_insert(next),
            _ => next,
        };
        self.procedures.extend((id == next).then(|| Procedure::new(solver, method)));
        let procedure = &mut self.procedures[id.position()];
        procedure.instances.push(instance);
        for variable in 0..procedure.live.len() {
            let mut objects = solver.objects_in(instance, Var::at(variable));
            if !procedure.live[variable]
                && objects.any(|(class, _)| is_followed(&solver.program.types, class))
            {
                procedure.live.insert(variable);
            }
        }
        id
    }

    /// The recursions that are too large to get a graph.
    pub fn tangles(&self) -> impl Iterator<Item = &Vec<ProcedureId>> {
        self.units.iter().filter(|members| self.is_tangle(members))
    }

    pub fn is_tangle(&self, members: &[ProcedureId]) -> bool {
        members.len() > MAX_MEMBERS && self[members[0]].home.is_recursive
    }

    fn form_units(&mut self) {
        let mut graph = DiGraph::<(), ()>::new();
        self.procedures.iter().for_each(|_| _ = graph.add_node(()));
        for (caller, procedure) in self.procedures.iter().enumerate() {
            let callees =
                procedure.targets.values().flatten().map(|it| it.callee).filter(|&it| !self[it].is_top);
            graph.extend_with_edges(callees.map(|callee| (caller as u32, callee.0)));
        }
        let parts = kosaraju_scc(&graph)
            .into_iter()
            .map(|part| part.iter().map(|it| ProcedureId::at(it.index())).collect());
        let (top, mut units): (Vec<Vec<_>>, _) = parts.partition(|part: &Vec<_>| self[part[0]].is_top);
        units.push(top.concat());
        for (unit, members) in (0..).map(UnitId).zip(&mut units) {
            members.sort_unstable();
            for member in &*members {
                let node = NodeIndex::new(member.position());
                let procedure = &mut self.procedures[member.position()];
                let is_recursive =
                    !procedure.is_top && (members.len() > 1 || graph.contains_edge(node, node));
                procedure.home = Home { unit, is_recursive };
            }
        }
        self.units = units;
    }
}

impl<'a> std::ops::Index<ProcedureId> for CallGraph<'a> {
    type Output = Procedure<'a>;

    fn index(&self, id: ProcedureId) -> &Procedure<'a> {
        &self.procedures[id.position()]
    }
}

type Edge = (ProcedureId, u32, ProcedureId);

struct Finder<'f, 'p, 'a> {
    solver: &'f mut Solver<'p, 'a>,
    graph: &'f CallGraph<'a>,
    /// In order.
    calls: &'f [Edge],
    held: Vec<TypeId>,
    known: FxHashMap<ProcedureId, Rc<[ProcedureId]>>,
}

impl Finder<'_, '_, '_> {
    /// Those of the one statement that the edges start from.
    fn targets(&mut self, edges: &[Edge]) -> Vec<Target> {
        let caller = &self.graph[edges[0].0];
        let callees = edges.iter().map(|edge| edge.2);
        let Statement::Call(Call { callee: Callee::Virtual(selector), ref arguments, .. }) =
            caller.body.statements[edges[0].1 as usize]
        else {
            return callees.map(|callee| Target { callee, receivers: None }).collect();
        };
        let mut callees: Vec<_> = callees.flat_map(|callee| self.behind(callee).to_vec()).collect();
        callees.sort_unstable();
        callees.dedup();
        let objects = caller
            .instances
            .iter()
            .flat_map(|&it| self.solver.objects_in(it, arguments[0].expect("a receiver")));
        let mut classes: Vec<_> = objects.map(|object| object.0).collect();
        classes.sort_unstable();
        classes.dedup();
        let mut by_method = FxHashMap::<_, Vec<_>>::default();
        for class in classes {
            by_method.entry(self.solver.program.dispatch(class, selector)).or_default().push(class);
        }
        let target = |callee: ProcedureId| {
            let Procedure { kind, method, .. } = self.graph[callee];
            let has_receiver = matches!(
                kind,
                MethodKind::Code(_)
                    | MethodKind::Lambda(_)
                    | MethodKind::Callbacks { .. }
                    | MethodKind::HeldCall(..)
            );
            Target {
                callee,
                receivers: has_receiver.then(|| by_method.get(&Some(method)).cloned().unwrap_or_default()),
            }
        };
        callees.into_iter().map(target).collect()
    }

    /// A call on what the callers hold needs no edge to the project's methods for the class analysis, since the
    /// callers call those anyway. A chain does run through it.
    fn behind(&mut self, callee: ProcedureId) -> Rc<[ProcedureId]> {
        let MethodKind::HeldCall(bound, selector) = self.graph[callee].kind else { return [callee].into() };
        let found = self.known.entry(callee).or_insert_with(|| {
            if self.graph[callee].calls().any(|(_, call)| matches!(call.callee, Callee::Virtual(_))) {
                let onward = &self.calls[self.calls.partition_point(|edge| edge.0 < callee)..];
                return onward.iter().take_while(|edge| edge.0 == callee).map(|edge| edge.2).collect();
            }
            let program = &mut *self.solver.program;
            // A caller's override of the project's own code is like a test: no chain is expected to run through it.
            let own = program.dispatch(bound, selector).map(|method| program.methods[method]);
            let is_unseen = !matches!(own, Some(MethodKind::Code(_)));
            let classes: Vec<_> = self
                .held
                .iter()
                .filter(|&&class| bound != TypeId::OBJECT && program.types.fits(class, bound))
                .collect();
            let methods = classes.into_iter().filter_map(|&class| program.dispatch(class, selector));
            let targets = methods.filter_map(|method| self.graph.by_method.get(&method).copied());
            targets.chain(is_unseen.then_some(callee)).collect()
        });
        found.clone()
    }
}
