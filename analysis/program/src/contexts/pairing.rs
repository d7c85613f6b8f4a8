//! Pairs a unit's stores with the loads that they reach, and sums up the rest for its callers.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Store;
use super::component::FieldIndex;
use super::compose::Unit;
use super::events::Event;
use super::graph::{Creation, NodeId};
use super::order::{Order, Position, Reach, Start};
use super::summary::{ByExit, Effect, Made, Numbering, Port, Summary};
use super::trails::{Fork, Gate, Next, Step, Trail, Trails};
use super::tuples::Lone;
use crate::points_to::{Id, MethodKind, TypeId, Var};

/// Each with what can run while it holds.
type Reaching<T> = Vec<(Reach, T)>;

type Stores = Reaching<Step>;

/// The loads of each class of positions, with one of those positions.
type Loads = Vec<(Position, Trail)>;

struct Pairer<'p, 'g, 'a> {
    unit: &'p Unit<'g, 'a>,
    order: Order,
    store: &'p mut Store,
    numbering: Numbering,
    /// How many summaries each call has.
    targets: FxHashMap<Position, usize>,
    /// The creations that have joined the shared node, by class.
    loose: BTreeMap<TypeId, Reaching<Step>>,
    summary: Summary,
}

fn step(event: &Event, trail: Option<Trail>) -> Option<Step> {
    trail.map(|trail| (event.gate, Next::Trail(trail)))
}

/// What a statement at `at` leaves by each exit.
fn reaching<T: Copy>(
    order: &mut Order,
    at: Position,
    left: ByExit<T>,
    kills: &[Position],
) -> impl Iterator<Item = (Reach, T)> {
    let starts = [Start::After(at), Start::Throwing(at)].into_iter().zip(left);
    starts.filter_map(move |(start, item)| item.map(|item| (order.from(start, kills), item)))
}

fn by_exit<T: Copy, R>(items: &Reaching<T>, mut join: impl FnMut(Vec<T>) -> Option<R>) -> ByExit<R> {
    [Reach::returns, Reach::throws]
        .map(|leaves| join(items.iter().filter(|it| leaves(&it.0)).map(|it| it.1).collect()))
}

fn cross(trails: &mut Trails, stores: &Stores, loads: &Loads) -> Vec<Fork> {
    let mut reached = BTreeMap::<_, Vec<_>>::new();
    for &(at, load) in loads {
        let reaching = trails.trail(stores.iter().filter(|store| store.0.has(at)).map(|store| store.1));
        if let Some(it) = reaching {
            reached.entry(it).or_default().push((Gate::UNSEEN, Next::Trail(load)));
        }
    }
    reached
        .into_iter()
        .filter_map(|(stores, loads)| Some(Fork::Parts(stores, trails.trail(loads)?)))
        .collect()
}

impl Unit<'_, '_> {
    /// Notes the unit's matches in the store.
    pub fn summarise(&mut self, store: &mut Store) -> Summary {
        let callable = || self.members.iter().filter(|member| !member.procedure.is_top);
        let results = |it: &super::compose::Member| self.graph.held_by(it.cell(Var::RESULT)).to_vec();
        let ports: Vec<_> = callable().map(|it| (it.id, it.parameters.clone(), results(it))).collect();
        let roots: Vec<_> =
            ports.iter().flat_map(|port| port.1.iter().flatten().chain(&port.2)).copied().collect();
        let numbering = match (ports.is_empty(), self.accessed()) {
            (true, _) => Numbering::none(),
            (false, accessed) => Numbering::of(&mut self.graph, &roots, accessed),
        };
        let mut summary = Summary { throws: self.throws(), ..Summary::default() };
        numbering.add_edges(&self.graph, &mut summary);
        for (id, parameters, results) in ports {
            let number = |node| numbering.get(&self.graph, node);
            let parameters = parameters.into_iter().map(|it| it.and_then(number)).collect();
            summary
                .ports
                .insert(id, Port { parameters, results: results.into_iter().filter_map(number).collect() });
        }
        let mut targets = FxHashMap::default();
        for import in self.imports.iter() {
            *targets.entry(import.at).or_default() += 1;
        }
        Pairer { unit: self, order: self.order(), store, numbering, targets, loose: BTreeMap::new(), summary }
            .run()
    }
}

impl Pairer<'_, '_, '_> {
    fn run(mut self) -> Summary {
        for &node in &self.numbering.kept {
            let creation = self.unit.graph.nodes[node.position()].creation();
            let is_single = self.unit.is_single(node, &mut self.order);
            self.summary.nodes.push(creation.map(|Creation { class, trail, .. }| Made {
                class,
                trail,
                is_single,
            }));
        }
        self.gather_loose();
        let events = self.unit.events(&mut self.order, self.store);
        for events in events.chunk_by(|one, other| one.field == other.field) {
            self.pair_field(events);
        }
        self.summary.effects.shrink_to_fit();
        self.summary
    }

    fn gather_loose(&mut self) {
        let types = &self.unit.ground.solver.program.types;
        let component = self.unit.ground.component;
        let joined =
            self.unit.graph.nodes.iter().filter(|node| node.has_joined).filter_map(|it| it.creation());
        let own = joined
            .filter(|it| types[it.class].supertypes.iter().any(|&it| component.has_class(it)))
            .map(|it| {
                let step = Some((Gate::UNSEEN, Next::Trail(it.trail)));
                (it.class, it.at, [step, step.filter(|_| it.is_imported)])
            });
        let imported = self.unit.imports.iter().flat_map(|import| {
            let step = |trail: Option<Trail>| trail.map(|trail| (import.gate, Next::Trail(trail)));
            import.summary.loose.iter().map(move |&(class, trails)| (class, import.at, trails.map(step)))
        });
        for (class, at, steps) in own.chain(imported) {
            self.loose.entry(class).or_default().extend(reaching(&mut self.order, at, steps, &[]));
        }
        let left = self
            .loose
            .iter()
            .map(|(&class, steps)| (class, by_exit(steps, |it| self.store.trails.trail(it))));
        self.summary.loose = left.filter(|it| it.1 != [None; 2]).collect();
    }

    /// Those of the shared node come first.
    fn pair_field(&mut self, events: &[Event]) {
        let field = events[0].field;
        let graph = &self.unit.graph;
        let (shared, others) = events.split_at(events.partition_point(|event| event.node == NodeId::SHARED));
        let shared_stores = self.stores(shared, &[]);
        let shared_loads = self.loads(shared);
        let born = self.pair_born(field, shared, &shared_loads);
        let mut newly_born = [Vec::new(), Vec::new()];
        for events in others.chunk_by(|one, other| one.node == other.node) {
            let id = events[0].node;
            let kills = self.kills(events);
            let node = &graph.nodes[id.position()];
            let stores = self.stores(events, &kills);
            let loads = self.loads(events);
            let mut forks = self.pairs(events, &stores, &loads);
            let mut effect = self.effect(events, &stores, &kills);
            let Some(creation) = node.creation() else {
                // Nothing has stored to an object before its constructor.
                effect.loads = effect.loads.filter(|_| !self.is_under_construction(id));
                effect.pairs = self.store.trails.twin(forks);
                self.export(id, field, effect);
                continue;
            };
            let trails = &mut self.store.trails;
            if node.has_joined {
                let mixed =
                    [cross(trails, &stores, &shared_loads), cross(trails, &shared_stores, &loads)].concat();
                forks.extend(mixed);
                for (born, stores) in newly_born.iter_mut().zip(effect.stores) {
                    born.extend(stores.map(|stores| Fork::Parts(creation.trail, stores)));
                }
            } else {
                self.export(id, field, Effect { loads: None, ..effect });
            }
            let pairs = self.store.trails.twin(forks);
            self.store.crowds.add(field, Lone::Creation, Some(creation.trail), pairs);
        }
        if self.store.crowds.has(field) {
            return;
        }
        let forks = self.pairs(shared, &shared_stores, &shared_loads);
        let effect = self.effect(shared, &shared_stores, &[]);
        let trails = &mut self.store.trails;
        let pairs = trails.twin(forks);
        let mut newly_born = newly_born.into_iter();
        let born = by_exit(&born, |forks| trails.twin(forks.into_iter().chain(newly_born.next()?)));
        if pairs.is_some() {
            let types = &self.unit.ground.solver.program.types;
            let home = self.unit.ground.component.home_of(field);
            let fitting = self.loose.iter().filter(|it| types.is_subtype(*it.0, home)).flat_map(|it| it.1);
            let creations = trails
                .trail(fitting.filter(|it| shared.iter().any(|event| it.0.has(event.at))).map(|it| it.1));
            self.store.crowds.add(field, Lone::Creation, creations, pairs);
        }
        self.export(NodeId::SHARED, field, Effect { pairs, born, kills: false, ..effect });
    }

    /// Matches what callees have created and stored with the loads after them, and returns all of it.
    fn pair_born(&mut self, field: FieldIndex, shared: &[Event], loads: &Loads) -> Reaching<Fork> {
        let mut born = Vec::new();
        for event in shared {
            let forks = event.effect.born.map(|twin| twin.map(|twin| Fork::Via(event.gate, twin)));
            born.extend(reaching(&mut self.order, event.at, forks, &[]));
        }
        for &(at, load) in loads.iter().filter(|_| !born.is_empty()) {
            let reaching = self.store.trails.twin(born.iter().filter(|it| it.0.has(at)).map(|it| it.1));
            self.store.crowds.add(field, Lone::Use, Some(load), reaching);
        }
        born
    }

    fn export(&mut self, node: NodeId, field: FieldIndex, effect: Effect) {
        let number = self.numbering.get(&self.unit.graph, node).filter(|_| effect != Effect::default());
        self.summary.effects.extend(number.map(|number| (number, field, effect)));
    }

    fn is_under_construction(&self, node: NodeId) -> bool {
        let member = &self.unit.members[0];
        let program = &*self.unit.ground.solver.program;
        let is_constructor =
            matches!(member.procedure.kind, MethodKind::Code(it) if program.member(it).name == b"<init>");
        is_constructor && self.unit.code.is_some() && member.parameters[0] == Some(node)
    }

    /// The positions that always store, whichever method they call.
    fn kills(&self, events: &[Event]) -> Vec<Position> {
        let always_stores = |events: &&[Event]| {
            let mut killers: Vec<_> =
                events.iter().filter(|it| it.effect.kills).map(|it| it.alias.map(|it| it.0)).collect();
            killers.dedup();
            killers.len() >= self.targets.get(&events[0].at).copied().unwrap_or(1)
        };
        events
            .chunk_by(|one, other| one.at == other.at)
            .filter(always_stores)
            .map(|events| events[0].at)
            .collect()
    }

    fn stores(&mut self, events: &[Event], kills: &[Position]) -> Stores {
        let mut stores = Vec::new();
        for event in events {
            stores.extend(reaching(
                &mut self.order,
                event.at,
                event.effect.stores.map(|it| step(event, it)),
                kills,
            ));
        }
        stores
    }

    fn loads(&mut self, events: &[Event]) -> Loads {
        let mut classes = BTreeMap::<_, (_, Vec<_>)>::new();
        for (at, load) in events.iter().filter_map(|event| Some((event.at, step(event, event.effect.loads)?)))
        {
            classes.entry(self.order.class_of(at)).or_insert((at, Vec::new())).1.push(load);
        }
        classes.into_values().filter_map(|(at, steps)| Some((at, self.store.trails.trail(steps)?))).collect()
    }

    /// The pairs between the events, and those within each call.
    fn pairs(&mut self, events: &[Event], stores: &Stores, loads: &Loads) -> Vec<Fork> {
        let trails = &mut self.store.trails;
        let mut forks = cross(trails, stores, loads);
        forks.extend(events.iter().filter_map(|event| Some(Fork::Via(event.gate, event.effect.pairs?))));
        let import = |event: &Event| event.alias.map(|it| it.0);
        for aliases in events
            .chunk_by(|one, other| import(one) == import(other))
            .filter(|it| it.len() > 1 && it[0].alias.is_some())
        {
            for storing in aliases {
                let Some(stored) = trails.trail(step(storing, storing.effect.stores[0])) else { continue };
                let others = aliases.iter().filter(|other| other.alias != storing.alias);
                let loaded = trails.trail(others.filter_map(|other| step(other, other.effect.loads)));
                forks.extend(loaded.map(|loaded| Fork::Parts(stored, loaded)));
            }
        }
        forks
    }

    fn effect(&mut self, events: &[Event], stores: &Stores, kills: &[Position]) -> Effect {
        let untouched = self.order.from(Start::Entry, kills);
        let trails = &mut self.store.trails;
        let loads =
            events.iter().filter(|it| untouched.has(it.at)).filter_map(|it| step(it, it.effect.loads));
        let stores = by_exit(stores, |steps| trails.trail(steps));
        let kills = !kills.is_empty() && !untouched.returns();
        Effect { loads: trails.trail(loads), stores, kills, ..Effect::default() }
    }
}
