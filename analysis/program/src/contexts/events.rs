//! The loads and stores of a unit and of its callees, each on a node of its graph. They are the graph's annotations.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::Store;
use super::component::FieldIndex;
use super::compose::Unit;
use super::graph::{CellId, Kind, NodeId};
use super::order::{Order, Position};
use super::summary::Effect;
use super::trails::{Gate, Next};
use crate::points_to::{Field, Id};

#[derive(Clone, Copy)]
pub(super) struct Event {
    pub field: FieldIndex,
    pub node: NodeId,
    pub at: Position,
    pub gate: Gate,
    /// For a callee's outside node: the number of the import, and that node. Two of those may be one object.
    pub alias: Option<(u32, NodeId)>,
    pub effect: Effect,
}

impl Unit<'_, '_> {
    /// The nodes whose fields are accessed.
    pub fn accessed(&self) -> FixedBitSet {
        let own = self
            .members
            .iter()
            .flat_map(|it| it.procedure.body.accesses.iter().map(|access| it.cell(access.base)));
        let imported = self
            .imports
            .iter()
            .flat_map(|it| it.summary.effects.iter().map(|effect| it.cells[effect.0.position()]));
        let mut accessed = FixedBitSet::with_capacity(self.graph.nodes.len());
        accessed.extend(
            own.chain(imported).flat_map(|cell| self.graph.held_by(cell)).map(|node| node.position()),
        );
        accessed
    }

    /// In order of field, node and position.
    pub fn events(&self, order: &mut Order, store: &mut Store) -> Vec<Event> {
        let component = self.ground.component;
        let mut events = Vec::new();
        for member in self.members.iter().filter(|member| component.has(member.procedure.kind)) {
            let mut leaves = FxHashMap::default();
            for (number, access) in member.procedure.body.accesses.iter().enumerate() {
                let Some(field) = component.field(access.field) else { continue };
                let leaf = *leaves.entry(access.base).or_insert_with(|| {
                    store.aliases.of_variable(self.ground.solver, member.procedure, access.base)
                });
                let trail = Some(store.trails.step(Gate::UNSEEN, Next::Leaf(leaf)));
                let effect = if access.writes {
                    Effect { stores: [trail, None], kills: true, ..Effect::default() }
                } else {
                    Effect { loads: trail, ..Effect::default() }
                };
                let at = member.position_of_access(number);
                let gate = member.gates.at(access.at, &mut store.trails);
                let event = Event { field, node: NodeId::SHARED, at, gate, alias: None, effect };
                self.spread(event, member.cell(access.base), order, &mut events);
            }
        }
        for (number, import) in (0..).zip(&self.imports) {
            for &(node, field, effect) in &import.summary.effects {
                let alias = import.summary.nodes[node.position()].is_none().then_some((number, node));
                let event = Event { field, node, at: import.at, gate: import.gate, alias, effect };
                self.spread(event, import.cells[node.position()], order, &mut events);
            }
        }
        events.retain(|event| store.crowds.follows(event.field, event.node));
        events.sort_by_key(|event| (event.field, event.node, event.at));
        events
    }

    fn spread(&self, mut event: Event, cell: CellId, order: &mut Order, events: &mut Vec<Event>) {
        let nodes = self.graph.held_by(cell);
        event.effect.kills &= matches!(*nodes, [only] if self.is_single(only, order));
        for &node in
            nodes.iter().filter(|&&it| self.graph.may_be(it, self.ground.component.home_of(event.field)))
        {
            match self.graph.nodes[node.position()].creation() {
                None => events.push(Event { node: self.graph.leader(node), ..event }),
                // What a callee finds in a field is not what that same call creates.
                Some(it)
                    if it.at == event.at && !(it.is_imported && event.alias.is_some())
                        || order.follows(it.at, event.at) =>
                {
                    events.push(Event { node, ..event });
                }
                Some(_) => {}
            }
        }
    }

    /// Whether a node is one object throughout a call of the unit, so that a store to it ends the earlier ones.
    pub fn is_single(&self, id: NodeId, order: &mut Order) -> bool {
        let node = &self.graph.nodes[id.position()];
        let is_one = match node.kind {
            _ if node.is_summary => false,
            Kind::Inside(creation) => !order.follows(creation.at, creation.at),
            _ if node.has_joined => false,
            Kind::Load { base, field } => {
                matches!(self.ground.solver.program.fields[field], Field::Declared(..))
                    && self.is_single(base, order)
            }
            Kind::Parameter(_) | Kind::Shared => true,
        };
        is_one && !self.members[0].procedure.home.is_recursive
    }
}
