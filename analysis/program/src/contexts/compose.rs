//! Builds a unit's graph from its statements and the summaries of its callees.

use ducat_classfile::Code;
use ducat_classfile::opcode::ATHROW;
use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::{Procedure, ProcedureId, Target, is_followed};
use super::chains::UnitId;
use super::component::code_of;
use super::graph::{Action, CellId, Creation, Graph, Kind, NodeId};
use super::order::{Flow, Order, Position};
use super::summary::Summary;
use super::trails::{Gate, Next};
use super::{Ground, Store, gates};
use crate::points_to::{Call, Field, Id, MethodKind, Shape, Statement, Var};

/// In a recursion of more procedures, all parameters are the shared node.
const MAX_MEMBERS_APART: usize = 24;

pub(super) struct Member<'g, 'a> {
    pub id: ProcedureId,
    pub procedure: &'g Procedure<'a>,
    cells: Vec<CellId>,
    /// Unless it has a flow graph, its statements and then its accesses have the positions from this one on.
    first: Option<Position>,
    pub gates: gates::Gates,
    pub parameters: Vec<Option<NodeId>>,
}

/// A callee's summary at one call.
pub(super) struct Import<'g> {
    pub summary: &'g Summary,
    pub at: Position,
    pub gate: Gate,
    /// What each of its nodes is here.
    pub cells: Vec<CellId>,
}

pub(super) struct Unit<'g, 'a> {
    pub ground: &'g Ground<'g, 'a>,
    summaries: &'g [Summary],
    id: UnitId,
    pub graph: Graph<'g, 'a>,
    pub members: Vec<Member<'g, 'a>>,
    pub imports: Vec<Import<'g>>,
    imported: FxHashMap<(Position, UnitId), usize>,
    bound: FxHashSet<(usize, ProcedureId)>,
    /// Each with its member, its statement's number and its targets.
    calls: Vec<(usize, u32, &'g Call, &'g [Target])>,
    /// Present if the unit is one method that does not call itself.
    pub code: Option<Code<'a>>,
}

impl Member<'_, '_> {
    pub fn cell(&self, variable: Var) -> CellId {
        self.cells[variable.position()]
    }

    fn position(&self, statement: u32) -> Position {
        self.first.map_or_else(|| self.procedure.label(statement).into(), |first| first + statement)
    }

    pub fn position_of_access(&self, number: usize) -> Position {
        let body = &self.procedure.body;
        self.first
            .map_or(body.accesses[number].at.into(), |first| first + (body.statements.len() + number) as u32)
    }

    fn positions(&self) -> std::ops::Range<usize> {
        let first = self.first.unwrap_or(0) as usize;
        let body = &self.procedure.body;
        first..first + body.statements.len() + body.accesses.len()
    }
}

impl<'g, 'a> Unit<'g, 'a> {
    /// `summaries` are those of all the units before this one.
    pub fn compose(ground: &'g Ground<'g, 'a>, summaries: &'g [Summary], store: &mut Store) -> Self {
        let id = UnitId::at(summaries.len());
        let ids = &ground.calls.units[id.position()];
        let program = &*ground.solver.program;
        let is_top = id.position() + 1 == ground.calls.units.len();
        let code = match ids.first().map(|&it| &ground.calls[it]) {
            Some(&Procedure { kind: MethodKind::Code(code), home, .. }) if !home.is_recursive => {
                code_of(program, code)
            }
            _ => None,
        };
        let (members, imports, imported, bound, calls) = Default::default();
        let graph = Graph::new(&program.types, !is_top);
        let mut unit = Self { ground, summaries, id, graph, members, imports, imported, bound, calls, code };
        for (&member, gates) in ids.iter().zip(gates::of_unit(ground, ids, store)) {
            unit.add_member(member, gates, is_top || ids.len() > MAX_MEMBERS_APART);
        }
        for member in 0..ids.len() {
            unit.add_statements(member, store);
        }
        while let Some((call, receiver)) = unit.graph.next_receiver() {
            let class = unit.graph.nodes[receiver.position()].creation().map(|it| it.class);
            for target in unit.calls[call].3 {
                if target
                    .receivers
                    .as_ref()
                    .is_some_and(|all| class.is_none_or(|it| all.binary_search(&it).is_ok()))
                    && let Some(this) = unit.bind(call, target.callee, store)
                {
                    unit.graph.add(this, receiver);
                }
            }
        }
        unit
    }

    fn add_member(&mut self, id: ProcedureId, gates: gates::Gates, shares_parameters: bool) {
        let procedure = &self.ground.calls[id];
        let body = &procedure.body;
        let mut cells: Vec<_> =
            (0..body.variables.len()).map(|it| self.graph.cell(body.declared_type(Var::at(it)))).collect();
        // Exceptions pass through so many calls that they would crowd out all other nodes.
        cells[Var::THROWN.position()] = CellId::SINK;
        let mut parameters = Vec::new();
        for (position, parameter) in body.parameters.iter().enumerate() {
            parameters.push(parameter.filter(|it| procedure.live[it.position()]).map(|it| {
                if shares_parameters {
                    cells[it.position()] = CellId::SINK;
                    return NodeId::SHARED;
                }
                let node = self.graph.node(Kind::Parameter(position), false);
                self.graph.add(cells[it.position()], node);
                node
            }));
        }
        let first =
            self.code.is_none().then(|| self.members.last().map_or(0, |it| it.positions().end as Position));
        self.members.push(Member { id, procedure, cells, first, gates, parameters });
    }

    fn add_statements(&mut self, index: usize, store: &mut Store) {
        let procedure = self.members[index].procedure;
        let program = &*self.ground.solver.program;
        let is_live = |variable: Var| procedure.live[variable.position()];
        for (number, statement) in (0..).zip(&procedure.body.statements) {
            let member = &self.members[index];
            let graph = &mut self.graph;
            let cell = |variable| member.cell(variable);
            match *statement {
                Statement::New { class, .. } if !is_followed(&program.types, class) => {}
                Statement::New { class, to } if matches!(program.types[class].shape, Shape::Held(_)) => {
                    graph.add(cell(to), NodeId::SHARED);
                }
                Statement::New { class, to } => {
                    let at = procedure.construction(number, &program.types);
                    let leaf = Next::Leaf(store.aliases.of_creation(procedure.method, number));
                    let gate = member.gates.at(procedure.label(at), &mut store.trails);
                    let trail = store.trails.step(gate, leaf);
                    let at = member.position(at);
                    let node =
                        graph.node(Kind::Inside(Creation { class, trail, at, is_imported: false }), false);
                    graph.add(cell(to), node);
                }
                Statement::Move { from, to } if is_live(to) => graph.flow(cell(from), cell(to)),
                Statement::Load { base, field, to } if is_live(to) => {
                    graph.act(cell(base), Action::Load(field, cell(to)))
                }
                Statement::Store { base, field, from } if is_live(from) => {
                    graph.act(cell(base), Action::Store(field, cell(from)));
                }
                Statement::Get { global, to } if is_live(to) => {
                    let is_held = program.fields[global] == Field::Held;
                    graph.act(
                        CellId::SINK,
                        if is_held { Action::Flow(cell(to)) } else { Action::Load(global, cell(to)) },
                    );
                }
                Statement::Put { global, from } if is_live(from) => match program.fields[global] {
                    Field::Held => graph.flow(cell(from), CellId::SINK),
                    _ => graph.act(CellId::SINK, Action::Store(global, cell(from))),
                },
                Statement::Call(ref call) => self.add_call(index, number, call, store),
                _ => {}
            }
        }
    }

    fn add_call(&mut self, member: usize, number: u32, call: &'g Call, store: &mut Store) {
        let procedure = self.members[member].procedure;
        let Some(targets) = procedure.targets.get(&number) else { return };
        let index = self.calls.len();
        let receiver = call.arguments.first().copied().flatten();
        let receiver = receiver.map(|it| self.members[member].cell(it));
        self.calls.push((member, number, call, targets));
        if procedure.live[call.thrown.position()] {
            self.graph.add(self.members[member].cell(call.thrown), NodeId::SHARED);
        }
        for target in targets.iter().filter(|target| target.receivers.is_none()) {
            let this = self.bind(index, target.callee, store);
            if let Some((receiver, this)) = receiver.zip(this) {
                self.graph.flow(receiver, this);
            }
        }
        if let Some(receiver) = receiver.filter(|_| targets.iter().any(|target| target.receivers.is_some())) {
            self.graph.act(receiver, Action::Receive(index));
        }
    }

    /// Connects a call's other arguments and its result, and returns the cell for its receiver.
    fn bind(&mut self, index: usize, id: ProcedureId, store: &mut Store) -> Option<CellId> {
        let (caller, number, call, _) = self.calls[index];
        let callee = &self.ground.calls[id];
        let (parameters, results): (Vec<_>, Vec<_>) = if callee.is_top {
            (callee.body.parameters.iter().map(|it| it.map(|_| CellId::SINK)).collect(), vec![CellId::SINK])
        } else if callee.home.unit == self.id {
            let member = &self.members[self.members.binary_search_by_key(&id, |it| it.id).ok()?];
            (
                callee.body.parameters.iter().map(|it| it.map(|it| member.cell(it))).collect(),
                vec![member.cell(Var::RESULT)],
            )
        } else {
            let import = self.import(caller, number, callee.home.unit, store);
            let Import { summary, cells, .. } = &self.imports[import];
            let port = &summary.ports[&id];
            let cell = |node: &NodeId| cells[node.position()];
            (
                port.parameters.iter().map(|it| it.as_ref().map(cell)).collect(),
                port.results.iter().map(cell).collect(),
            )
        };
        if self.bound.insert((index, id)) {
            let caller = &self.members[caller];
            for (argument, parameter) in call.arguments.iter().zip(&parameters).skip(1) {
                if let Some((from, to)) = argument.zip(*parameter) {
                    self.graph.flow(caller.cell(from), to);
                }
            }
            if let Some(to) = call.result.filter(|it| caller.procedure.live[it.position()]) {
                for from in results {
                    self.graph.flow(from, caller.cell(to));
                }
            }
        }
        parameters.first().copied().flatten()
    }

    fn import(&mut self, caller: usize, statement: u32, callee: UnitId, store: &mut Store) -> usize {
        let caller = &self.members[caller];
        let graph = &mut self.graph;
        let at = caller.position(statement);
        *self.imported.entry((at, callee)).or_insert_with(|| {
            let summary = &self.summaries[callee.position()];
            let gate = caller.gates.at(caller.procedure.label(statement), &mut store.trails);
            let mut cells = vec![CellId::SINK];
            for made in &summary.nodes[1..] {
                let cell = graph.cell(None);
                if let Some(made) = made {
                    let trail = store.trails.step(gate, Next::Trail(made.trail));
                    let creation = Creation { class: made.class, trail, at, is_imported: true };
                    let node = graph.node(Kind::Inside(creation), !made.is_single);
                    graph.add(cell, node);
                }
                cells.push(cell);
            }
            for &(base, field, to) in &summary.loads {
                graph.act(cells[base.position()], Action::Load(field, cells[to.position()]));
            }
            for &(base, field, from) in &summary.stores {
                graph.act(cells[base.position()], Action::Store(field, cells[from.position()]));
            }
            self.imports.push(Import { summary, at, gate, cells });
            self.imports.len() - 1
        })
    }

    pub fn order(&self) -> Order {
        if let Some(code) = &self.code {
            let throwing: FxHashSet<_> =
                self.imports.iter().filter(|it| it.summary.throws).map(|it| it.at).collect();
            return Order::Flow(Flow::of(code, |at| throwing.contains(&at)));
        }
        let mut once = FixedBitSet::with_capacity(self.members.last().map_or(0, |it| it.positions().end));
        let straight =
            self.members.iter().filter(|it| it.procedure.runs_straight() && !it.procedure.home.is_recursive);
        for member in straight {
            once.insert_range(member.positions());
        }
        Order::Free(once)
    }

    pub fn throws(&self) -> bool {
        let has_throw = |member: &Member| match member.procedure.kind {
            MethodKind::Code(code) => code_of(self.ground.solver.program, code)
                .is_some_and(|code| code.instructions.iter().any(|it| it.opcode == ATHROW)),
            _ => false,
        };
        self.imports.iter().any(|import| import.summary.throws) || self.members.iter().any(has_throw)
    }
}
