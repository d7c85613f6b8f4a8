//! Pairs the stores on each node of an SCC's graph with the loads that they reach.
//!
//! This is a reaching-definitions problem for one field of one node, in which a call is one statement with the
//! [`Effect`] of its summary. The goal is an [`Association`]: a set of complete tuples of a creation, a store and a load.
//!
//! The *shared* node stands for the static fields, and for all objects that can no longer be told apart. An inside
//! node is *merged* when its object may also be reached as the shared node. What becomes of the pairs of a store and a
//! load depends on the node:
//!
//! | Node | Its pairs | The callers get |
//! |---|---|---|
//! | Outside | Wait for a caller that knows the creation | Its pairs, exposed loads and last stores |
//! | Inside | Make an association with its creation | Its last stores, if it escapes |
//! | Inside and merged | As before, and its accesses also pair with those on the shared node | Its creation paired with its last stores, on the shared node |
//! | Shared | Make an association with the merged creations so far, and also wait for more | As for an outside node |
//!
//! The third row is for precision. A constructor's store belongs to the very object that this call created, even if
//! that object then goes into a static field. So the two travel as a pair until they meet a load.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::accesses::Access;
use super::graph::{Creation, NodeId};
use super::numbering::Numbering;
use super::order::{Exit, Order, Position, Reach, Start};
use super::scc_graph::SccGraph;
use super::summary::{ByExit, Effect, MergedCreations, NodeEffect};
use super::tables::Tables;
use crate::contexts::associations::{Association, Grouping};
use crate::contexts::chain_sets::{ChainPairSet, ChainSet, PairTerm, Term};
use crate::contexts::component::FieldIndex;
use crate::points_to::TypeId;

/// What statements have left behind, such as their stores, each with the positions that it reaches.
struct Reaching<T>(Vec<(T, Reach)>);

impl<T> Default for Reaching<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy> Reaching<T> {
    /// Adds what the statement at `at` leaves. It gets no further than `kills`.
    fn add(&mut self, left: ByExit<T>, at: Position, kills: &[Position], order: &mut Order) {
        if let Some(item) = left.on_return {
            self.0.push((item, order.reach(Start::After(at), kills)));
        }
        if let Some(item) = left.on_throw {
            self.0.push((item, order.reach(Start::Throwing(at), kills)));
        }
    }

    fn whose_reach(&self, is_wanted: impl Fn(&Reach) -> bool) -> impl Iterator<Item = T> {
        self.0.iter().filter(move |(_, reach)| is_wanted(reach)).map(|&(item, _)| item)
    }

    fn at(&self, position: Position) -> impl Iterator<Item = T> {
        self.whose_reach(move |reach| reach.has(position))
    }

    fn at_exit(&self, exit: Exit) -> impl Iterator<Item = T> {
        self.whose_reach(move |reach| reach.has_exit(exit))
    }
}

/// Loads that the same stores reach.
struct LoadGroup {
    /// The position of one of them.
    at: Position,
    loads: ChainSet,
}

/// The accesses to one field of one node, sorted into kills, stores and loads.
struct NodeFlow<'f> {
    /// In order of position.
    accesses: &'f [Access],
    kills: Vec<Position>,
    stores: Reaching<Term>,
    loads: Vec<LoadGroup>,
}

pub struct Pairer<'p, 'g, 'a> {
    scc: &'p SccGraph<'g, 'a>,
    numbering: &'p Numbering,
    pub order: Order,
    pub tables: &'p mut Tables,
    /// How many summaries are applied at each call.
    callee_counts: FxHashMap<Position, usize>,
    /// The creations of the objects that have been merged here or in a callee, by class.
    merged_creations: BTreeMap<TypeId, Reaching<Term>>,
    /// What the summary gets.
    effects: Vec<NodeEffect>,
}

impl<'p, 'g, 'a> Pairer<'p, 'g, 'a> {
    pub fn new(
        scc: &'p SccGraph<'g, 'a>,
        numbering: &'p Numbering,
        mut order: Order,
        tables: &'p mut Tables,
    ) -> Self {
        let mut callee_counts = FxHashMap::default();
        for callee in &scc.callees {
            *callee_counts.entry(callee.at).or_default() += 1;
        }
        let merged_creations = merged_creations(scc, &mut order);
        Self { scc, numbering, order, tables, callee_counts, merged_creations, effects: Vec::new() }
    }

    pub fn merged_creations_at_exits(&mut self) -> Vec<MergedCreations> {
        let mut all = Vec::new();
        for (&class, reaching) in &self.merged_creations {
            let creations = ByExit::from_fn(|exit| self.tables.sets.union(reaching.at_exit(exit)));
            if !creations.is_empty() {
                all.push(MergedCreations { class, creations });
            }
        }
        all
    }

    pub fn into_effects(mut self) -> Vec<NodeEffect> {
        self.effects.shrink_to_fit();
        self.effects
    }

    /// `accesses` are all those to one field, in order of node. So the shared node's come first.
    pub fn pair_field(&mut self, accesses: &[Access]) {
        let field = accesses[0].field;
        let shared_count = accesses.partition_point(|access| access.node == NodeId::SHARED);
        let (on_shared, on_others) = accesses.split_at(shared_count);
        // The shared node is many objects, so no store to it is sure to overwrite another.
        let shared = self.flow_of(on_shared, Vec::new());
        let callee_creation_stores = self.complete_creation_store_pairs(field, &shared);
        // For each merged inside node: its creation, paired with its last stores.
        let mut own_creation_stores = Vec::new();

        for accesses in on_others.chunk_by(|one, other| one.node == other.node) {
            let node = accesses[0].node;
            let flow = self.flow_of(accesses, self.kills(accesses));
            let mut store_loads = self.store_load_pairs(&flow);
            let mut effect = self.effect_of(&flow);
            let Some(creation) = self.scc.graph.nodes[node].creation() else {
                // A constructor's loads are taken to see no earlier store, not even one before `this(...)`.
                if self.scc.is_under_construction(node) {
                    effect.exposed_loads = None;
                }
                effect.store_load_pairs = self.tables.sets.pair_union(store_loads);
                self.export(node, field, effect);
                continue;
            };
            if self.scc.graph.nodes[node].is_merged {
                store_loads.extend(self.products(&flow.stores, &shared.loads));
                store_loads.extend(self.products(&shared.stores, &flow.loads));
                own_creation_stores
                    .push(effect.last_stores.map(|stores| PairTerm::Product(creation.chains, stores)));
            } else {
                // No caller can have stored to an object that is created here.
                self.export(node, field, Effect { exposed_loads: None, ..effect });
            }
            if let Some(store_loads) = self.tables.sets.pair_union(store_loads) {
                self.associate_creations(field, creation.chains, store_loads);
            }
        }
        // A field that has passed a limit gets the tuples of its shared objects from the points-to sets alone.
        if !self.tables.associations.falls_back(field) {
            self.pair_shared_node(field, &shared, &callee_creation_stores, &own_creation_stores);
        }
    }

    /// Pairs the stores and loads on the shared node, and passes on to the callers each pair of a creation and a store.
    fn pair_shared_node(
        &mut self,
        field: FieldIndex,
        shared: &NodeFlow,
        callee_creation_stores: &Reaching<PairTerm>,
        own_creation_stores: &[ByExit<PairTerm>],
    ) {
        let store_loads = self.store_load_pairs(shared);
        let mut effect = self.effect_of(shared);
        effect.store_load_pairs = self.tables.sets.pair_union(store_loads);
        effect.creation_store_pairs = ByExit::from_fn(|exit| {
            let own = own_creation_stores.iter().filter_map(|pairs| pairs.get(exit));
            self.tables.sets.pair_union(callee_creation_stores.at_exit(exit).chain(own))
        });
        if let Some(store_loads) = effect.store_load_pairs
            && let Some(creations) = self.merged_creations_before(field, shared.accesses)
        {
            self.associate_creations(field, creations, store_loads);
        }
        self.export(NodeId::SHARED, field, effect);
    }

    /// The creations of the merged objects that have the field, and can exist at one of the accesses.
    fn merged_creations_before(&mut self, field: FieldIndex, accesses: &[Access]) -> Option<ChainSet> {
        let types = &self.scc.inputs.program().types;
        let declaring_type = self.scc.inputs.component.declaring_type(field);
        let reaches_an_access = |reach: &Reach| accesses.iter().any(|access| reach.has(access.at));
        let with_field =
            self.merged_creations.iter().filter(|&(&class, _)| types.is_subtype(class, declaring_type));
        self.tables.sets.union(with_field.flat_map(|(_, creations)| creations.whose_reach(reaches_an_access)))
    }

    /// Associates the callees' pairs of a creation and a store with the loads after them. Gives those pairs.
    fn complete_creation_store_pairs(&mut self, field: FieldIndex, shared: &NodeFlow) -> Reaching<PairTerm> {
        let mut reaching = Reaching::default();
        for access in shared.accesses {
            // The line of this call goes in front of both chains.
            let pairs =
                access.effect.creation_store_pairs.map(|pairs| PairTerm::Prefixed(access.prefix, pairs));
            reaching.add(pairs, access.at, &[], &mut self.order);
        }
        for group in &shared.loads {
            if let Some(pairs) = self.tables.sets.pair_union(reaching.at(group.at)) {
                let grouping = Grouping::SingleLoad;
                self.tables.associations.add(Association { field, grouping, single: group.loads, pairs });
            }
        }
        reaching
    }

    fn associate_creations(&mut self, field: FieldIndex, creations: ChainSet, store_loads: ChainPairSet) {
        let grouping = Grouping::SingleCreation;
        self.tables.associations.add(Association { field, grouping, single: creations, pairs: store_loads });
    }

    /// Puts an effect into the summary, if the node is there.
    fn export(&mut self, node: NodeId, field: FieldIndex, effect: Effect) {
        if let Some(node) = self.numbering.number_of(&self.scc.graph, node)
            && effect != Effect::default()
        {
            self.effects.push(NodeEffect { node, field, effect });
        }
    }

    /// The positions that always overwrite the field. A call does so if each of its callees does.
    fn kills(&self, accesses: &[Access]) -> Vec<Position> {
        let mut kills = Vec::new();
        for accesses in accesses.chunk_by(|one, other| one.at == other.at) {
            let at = accesses[0].at;
            let killing = accesses.iter().filter(|access| access.effect.kills);
            let mut callees: Vec<_> = killing.map(Access::callee).collect();
            callees.dedup();
            // A plain store is no call, and counts as one of one.
            if callees.len() >= self.callee_counts.get(&at).copied().unwrap_or(1) {
                kills.push(at);
            }
        }
        kills
    }

    fn flow_of<'f>(&mut self, accesses: &'f [Access], kills: Vec<Position>) -> NodeFlow<'f> {
        let mut stores = Reaching::default();
        for access in accesses {
            stores.add(access.last_stores(), access.at, &kills, &mut self.order);
        }
        NodeFlow { accesses, kills, stores, loads: self.load_groups(accesses) }
    }

    /// Each position makes a group. But those that follow every statement, as in a recursion, make one together.
    fn load_groups(&mut self, accesses: &[Access]) -> Vec<LoadGroup> {
        // The key `None` is that of the common group.
        let mut groups = BTreeMap::new();
        for access in accesses {
            let Some(load) = access.exposed_loads() else { continue };
            let key = if self.order.follows_everything(access.at) { None } else { Some(access.at) };
            let (_, loads) = groups.entry(key).or_insert((access.at, Vec::new()));
            loads.push(load);
        }
        let group = |(at, loads)| Some(LoadGroup { at, loads: self.tables.sets.union(loads)? });
        groups.into_values().filter_map(group).collect()
    }

    /// All pairs of a store and a load on one node: between two statements, and within one call.
    fn store_load_pairs(&mut self, flow: &NodeFlow) -> Vec<PairTerm> {
        let mut pairs = self.products(&flow.stores, &flow.loads);
        for access in flow.accesses {
            pairs
                .extend(access.effect.store_load_pairs.map(|pairs| PairTerm::Prefixed(access.prefix, pairs)));
        }
        for accesses in flow.accesses.chunk_by(|one, other| one.callee() == other.callee()) {
            if accesses.len() > 1 && accesses[0].callee().is_some() {
                self.add_pairs_of_aliases(accesses, &mut pairs);
            }
        }
        pairs
    }

    /// Pairs each group of loads with the stores that reach it. Groups with the same stores share one product.
    fn products(&mut self, stores: &Reaching<Term>, loads: &[LoadGroup]) -> Vec<PairTerm> {
        let sets = &mut self.tables.sets;
        let mut loads_by_stores = BTreeMap::<_, Vec<_>>::new();
        for group in loads {
            if let Some(reaching) = sets.union(stores.at(group.at)) {
                loads_by_stores.entry(reaching).or_default().push(Term::all_of(group.loads));
            }
        }
        let product = |(stores, loads)| Some(PairTerm::Product(stores, sets.union(loads)?));
        loads_by_stores.into_iter().filter_map(product).collect()
    }

    /// A callee has taken several of its outside nodes for different objects, and here they are one, as in
    /// `copy(cell, cell)`. Their order is no longer known, so a store through each may reach the others' loads.
    ///
    /// A summary names only the last stores. So a store that the callee overwrites gets no such pair, and its tuple is
    /// reported as unpredicted if it runs.
    fn add_pairs_of_aliases(&mut self, aliases: &[Access], pairs: &mut Vec<PairTerm>) {
        let sets = &mut self.tables.sets;
        for storing in aliases {
            let Some(stores) = sets.union(storing.last_stores().on_return) else { continue };
            let others = aliases.iter().filter(|other| other.callee_node != storing.callee_node);
            if let Some(loads) = sets.union(others.filter_map(Access::exposed_loads)) {
                pairs.push(PairTerm::Product(stores, loads));
            }
        }
    }

    /// What the whole SCC does with the field of a node, but for its pairs.
    fn effect_of(&mut self, flow: &NodeFlow) -> Effect {
        let before_any_kill = self.order.reach(Start::Entry, &flow.kills);
        let sets = &mut self.tables.sets;
        let last_stores = ByExit::from_fn(|exit| sets.union(flow.stores.at_exit(exit)));
        let exposed = flow.accesses.iter().filter(|access| before_any_kill.has(access.at));
        Effect {
            exposed_loads: sets.union(exposed.filter_map(Access::exposed_loads)),
            last_stores,
            kills: !flow.kills.is_empty() && !before_any_kill.has_exit(Exit::Return),
            ..Effect::default()
        }
    }
}

/// The creations of the component's objects that have been merged in an SCC or in its callees, by class.
fn merged_creations(scc: &SccGraph, order: &mut Order) -> BTreeMap<TypeId, Reaching<Term>> {
    let mut by_class = BTreeMap::<_, Reaching<_>>::new();
    for node in scc.graph.nodes.iter().filter(|node| node.is_merged) {
        let Some(Creation { class, chains, at, is_in_callee }) = node.creation() else { continue };
        if scc.inputs.component.has_supertype_of(scc.inputs.program(), class) {
            // A callee may throw after it has created the object.
            let creations = Term::all_of(chains);
            let left = ByExit { on_return: Some(creations), on_throw: is_in_callee.then_some(creations) };
            by_class.entry(class).or_default().add(left, at, &[], order);
        }
    }
    for callee in &scc.callees {
        for merged in &callee.summary.merged_creations {
            let left = merged.creations.map(|creations| Term::prefixed(callee.prefix, creations));
            by_class.entry(merged.class).or_default().add(left, callee.at, &[], order);
        }
    }
    by_class
}
