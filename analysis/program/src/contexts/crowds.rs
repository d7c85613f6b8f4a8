//! The fields that are used in too many ways for chains. Where the graphs cannot tell their objects apart, they get
//! tuples of level 0, straight from the class analysis.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::ProcedureId;
use super::chains::{Chain, SiteId};
use super::component::{FieldIndex, Lines};
use super::graph::NodeId;
use super::trails::{Leaf, Trail, Trails, Twin};
use super::tuples::{Lone, Match, Tuple};
use super::{Aliases, Ground};
use crate::points_to::{Id, Statement};

/// The matches that a field can have.
const MAX_MATCHES: usize = 1200;

/// By field.
pub(super) struct Crowds(Vec<Crowd>);

#[derive(Clone)]
struct Crowd {
    /// `None` once there are too many.
    matches: Option<FxHashSet<Match>>,
    /// Whether a tangle can access it. Then only objects that stay apart from the shared node have matches.
    is_tangled: bool,
}

/// Chains of one site or none.
type Ends = BTreeSet<(Leaf, Chain)>;

impl Crowds {
    pub fn new(ground: &Ground) -> Self {
        let mut crowds = Self(vec![
            Crowd { matches: Some(FxHashSet::default()), is_tangled: false };
            ground.component.fields.len()
        ]);
        let mut open: Vec<_> = ground.calls.tangles().flatten().copied().collect();
        let mut seen = FixedBitSet::with_capacity(ground.calls.procedures.len());
        while let Some(id) = open.pop() {
            if !seen.put(id.position()) {
                let fields =
                    ground.calls[id].body.accesses.iter().filter_map(|it| ground.component.field(it.field));
                for field in fields {
                    crowds.0[field as usize].is_tangled = true;
                }
                let callees = ground.calls[id].targets.values().flatten().map(|target| target.callee);
                open.extend(callees.filter(|&callee| !ground.calls[callee].is_top));
            }
        }
        crowds
    }

    pub fn has(&self, field: FieldIndex) -> bool {
        self.0[field as usize].is_tangled || self.0[field as usize].matches.is_none()
    }

    /// Whether accesses to a field of a node can still give matches.
    pub fn follows(&self, field: FieldIndex, node: NodeId) -> bool {
        self.0[field as usize].matches.is_some() && (node != NodeId::SHARED || !self.has(field))
    }

    pub fn add(&mut self, field: FieldIndex, lone: Lone, trail: Option<Trail>, twin: Option<Twin>) {
        let matches = &mut self.0[field as usize].matches;
        if let (Some(matches), Some(trail), Some(twin)) = (matches.as_mut(), trail, twin) {
            matches.insert(Match { field, lone, trail, twin });
        }
        matches.take_if(|matches| matches.len() > MAX_MATCHES);
    }

    /// Hands each field's matches over. Those that `take` refuses make it crowded.
    pub fn drain(&mut self, mut take: impl FnMut(FxHashSet<Match>) -> bool) {
        self.0
            .iter_mut()
            .for_each(|crowd| _ = crowd.matches.take_if(|matches| !take(std::mem::take(matches))));
    }

    pub fn tuples(
        &self,
        ground: &Ground,
        trails: &mut Trails,
        aliases: &mut Aliases,
    ) -> BTreeMap<FieldIndex, Vec<Tuple>> {
        let types = &ground.solver.program.types;
        let mut sites = Sites::new(ground);
        let mut creations = BTreeMap::<_, Ends>::new();
        let mut accesses = BTreeMap::<_, [Ends; 2]>::new();
        for (id, procedure) in (0..).map(ProcedureId).zip(&ground.calls.procedures) {
            for (number, statement) in (0..).zip(&procedure.body.statements) {
                if let Statement::New { class, .. } = *statement
                    && types[class].supertypes.iter().any(|&it| ground.component.has_class(it))
                {
                    let leaf = aliases.of_creation(procedure.method, number);
                    let chains = sites.at(id, procedure.label(procedure.construction(number, types)), trails);
                    creations.entry(class).or_default().extend(chains.into_iter().map(|chain| (leaf, chain)));
                }
            }
            for access in procedure.body.accesses.iter().filter(|_| ground.component.has(procedure.kind)) {
                if let Some(field) = ground.component.field(access.field).filter(|&it| self.has(it)) {
                    let leaf = aliases.of_variable(ground.solver, procedure, access.base);
                    let chains =
                        sites.at(id, access.at, trails).into_iter().filter(|chain| !chain.is_empty());
                    accesses.entry(field).or_default()[usize::from(!access.writes)]
                        .extend(chains.map(|it| (leaf, it)));
                }
            }
        }
        let of_field = |(field, accesses): (FieldIndex, [Ends; 2])| {
            let fitting =
                creations.iter().filter(|it| types.is_subtype(*it.0, ground.component.home_of(field)));
            let mut tuples = Vec::new();
            for &(place, creation) in fitting.flat_map(|it| it.1) {
                let [stores, loads] = accesses.each_ref().map(|all| {
                    BTreeSet::from_iter(all.iter().filter(|it| aliases.meets(it.0, place)).map(|it| it.1))
                });
                let pairs =
                    stores.iter().flat_map(|&store| loads.iter().map(move |&load| [creation, store, load]));
                tuples.extend(pairs.map(|chains| Tuple { field, chains }));
            }
            (field, tuples)
        };
        accesses.into_iter().map(of_field).collect()
    }
}

/// Finds the last site on the way to a statement.
struct Sites<'s, 'a> {
    ground: &'s Ground<'s, 'a>,
    lines: Vec<Option<Lines>>,
    /// Of the procedures that have no lines, each with the label of its call.
    callers: FxHashMap<ProcedureId, Vec<(ProcedureId, u16)>>,
}

impl<'s, 'a> Sites<'s, 'a> {
    fn new(ground: &'s Ground<'s, 'a>) -> Self {
        let procedures = &ground.calls.procedures;
        let lines: Vec<_> =
            procedures.iter().map(|it| ground.component.lines(ground.solver.program, it.kind)).collect();
        let mut callers = FxHashMap::<_, Vec<_>>::default();
        for (id, procedure) in (0..).map(ProcedureId).zip(procedures) {
            for (&number, targets) in &procedure.targets {
                let unseen = targets.iter().filter(|target| lines[target.callee.position()].is_none());
                for it in unseen {
                    callers.entry(it.callee).or_default().push((id, procedure.label(number)));
                }
            }
        }
        Self { ground, lines, callers }
    }

    fn at(&mut self, procedure: ProcedureId, label: u16, trails: &mut Trails) -> Vec<Chain> {
        let mut open = vec![(procedure, label)];
        let mut seen = BTreeSet::new();
        let mut found = BTreeSet::<Option<SiteId>>::new();
        while let Some((id, label)) = open.pop() {
            let procedure = &self.ground.calls[id];
            match &self.lines[id.position()] {
                Some(lines) => {
                    _ = found.insert(Some(trails.chains.site_id(lines.site(label), procedure.home)))
                }
                None if procedure.is_top => _ = found.insert(None),
                None => {
                    open.extend(self.callers.get(&id).into_iter().flatten().filter(|_| !seen.contains(&id)))
                }
            }
            seen.insert(id);
        }
        found
            .into_iter()
            .map(|site| site.map_or(Chain::EMPTY, |site| trails.chains.link(site, Chain::EMPTY)))
            .collect()
    }
}
