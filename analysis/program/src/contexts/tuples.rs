//! Lists the tuples that the matches stand for, each root at the highest level that its limit allows.
//!
//! A tuple's chains start in the innermost call that holds all three. That method is its *root*.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::aliases::Aliases;
use super::chains::{Chain, Chains, ContextLevel, SiteId, UnitId};
use super::component::{ComponentField, FieldIndex};
use super::trails::{Fork, Gate, Head, Next, Trail, Trails, Twin};

/// The tuples that a root can have above level 0.
pub(super) const MAX_TUPLES: usize = 10_000;

/// The combinations of whole chains that are tried for a root. Some turn out to be on different objects.
const MAX_CANDIDATES: f32 = 100.0 * MAX_TUPLES as f32;

/// The forks that one field's matches can unfold into.
const MAX_STEPS: usize = 12_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tuple {
    pub field: FieldIndex,
    /// The creation's, the definition's and the use's. The first is empty for an object that a caller creates.
    pub chains: [Chain; 3],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Root {
    Unit(UnitId),
    /// The synthetic root of the class that has the field. Its chains start in different methods.
    Callers(u32),
    /// A crowded field, for all that no other root has.
    Field(FieldIndex),
}

/// Which chain of a tuple is not in the twin.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Lone {
    Creation,
    Use,
}

/// Each chain of the trail goes with each pair of the twin.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Match {
    pub field: FieldIndex,
    pub lone: Lone,
    pub trail: Trail,
    pub twin: Twin,
}

/// The part of a match that belongs to one root.
pub(super) type Share = (FieldIndex, Lone, Trail, Fork);

pub(super) struct Lister<'l> {
    pub trails: &'l mut Trails,
    pub aliases: &'l Aliases,
    pub fields: &'l [ComponentField],
    pub shares: BTreeMap<Root, Vec<Share>>,
}

impl Root {
    pub fn of(tuple: Tuple, chains: &Chains, fields: &[ComponentField]) -> Self {
        chains.common_unit(tuple.chains).map_or(Self::Callers(fields[tuple.field as usize].class), Self::Unit)
    }
}

impl Lister<'_> {
    /// Calls `found` for each root, with its level and its tuples.
    pub fn list(mut self, mut found: impl FnMut(&mut Chains, Root, ContextLevel, FxHashSet<Tuple>)) {
        for (root, mut shares) in std::mem::take(&mut self.shares) {
            shares.sort_unstable();
            shares.dedup();
            let mut at = |level| Some((level, self.tuples(root, &shares, level)?));
            // ContextLevel 1 costs far less than level 2, which cannot fit if that does not.
            let fitting = at(ContextLevel::Whole)
                .or_else(|| at(ContextLevel::Ends).map(|ends| at(ContextLevel::Recursions).unwrap_or(ends)));
            let (level, tuples) =
                fitting.or_else(|| at(ContextLevel::LastLine)).expect("level 0 has no limit");
            found(&mut self.trails.chains, root, level, tuples);
        }
    }

    /// Shares one field's matches out among the roots, unless that takes too many steps.
    pub fn divide(&mut self, mut seen: FxHashSet<Match>) -> bool {
        let mut open = Vec::from_iter(seen.iter().copied());
        let mut shares = Vec::new();
        let mut steps = 0;
        while let Some(whole) = open.pop() {
            for &fork in self.trails.forks(whole.twin).iter() {
                let mut deeper = Vec::new();
                let found = self.divide_fork(whole, fork, &mut deeper).into_iter();
                shares
                    .extend(found.map(|(root, trail, fork)| (root, (whole.field, whole.lone, trail, fork))));
                let deeper = deeper.into_iter().map(|(trail, twin)| Match { trail, twin, ..whole });
                open.extend(deeper.filter(|&it| seen.insert(it)));
                steps += 1;
            }
            if steps > MAX_STEPS {
                return false;
            }
        }
        for (root, share) in shares {
            self.shares.entry(root).or_default().push(share);
        }
        true
    }

    /// What lies under one call goes to `deeper`, without that call.
    fn divide_fork(
        &mut self,
        whole: Match,
        fork: Fork,
        deeper: &mut Vec<(Trail, Twin)>,
    ) -> Vec<(Root, Trail, Fork)> {
        let lone = self.trails.heads(whole.trail);
        let forks = match fork {
            Fork::Parts(..) => vec![fork],
            Fork::Via(gate, twin) => {
                let sites = self.trails.sites_of(gate);
                deeper.extend(sites.contains(&None).then_some((whole.trail, twin)));
                sites.iter().flatten().map(|&site| Fork::Via(self.trails.gate_at(Some(site)), twin)).collect()
            }
        };
        let mut shares = Vec::new();
        for fork in forks {
            let heads = match fork {
                Fork::Parts(one, other) => [self.trails.heads(one), self.trails.heads(other)],
                // Only the site of this head matters.
                Fork::Via(gate, _) => {
                    [0; 2].map(|_| [(self.trails.sites_of(gate)[0], Next::Trail(whole.trail))].into())
                }
            };
            let all = [&heads[0][..], &heads[1], &lone];
            let fewest = (0..3).min_by_key(|&at| all[at].len()).unwrap_or_default();
            let mut sites: Vec<_> = all[fewest].iter().filter_map(|head| head.0).collect();
            sites.dedup();
            for &site in sites.iter().filter(|&&site| all.iter().all(|it| !at_site(it, site).is_empty())) {
                let twin = match fork {
                    Fork::Via(_, twin) => Some(twin),
                    Fork::Parts(..) => {
                        let parts = self.under(all[0], site).zip(self.under(all[1], site));
                        self.trails.twin(parts.map(|(one, other)| Fork::Parts(one, other)))
                    }
                };
                deeper.extend(self.under(&lone, site).zip(twin));
            }
            let is_under_one_call =
                |head: &Head| head.0 == all[fewest][0].0 && matches!(head.1, Next::Trail(_));
            let spread: Vec<_> = (0..3).filter(|&at| !all[at].iter().all(is_under_one_call)).collect();
            match (&spread[..], fork) {
                ([], _) => {}
                // Those of its chains that go through the others' one call are not wanted here, and may be many.
                (&[at], _) if at == 2 || matches!(fork, Fork::Parts(..)) => {
                    let rest = Vec::from_iter(all[at].iter().copied().filter(|it| !is_under_one_call(it)));
                    let mut all = all;
                    let trail = self.trails.of_heads(rest.iter().copied()).expect("it has other heads");
                    all[at] = &rest;
                    let (whole, fork) = match (at, fork) {
                        (0, Fork::Parts(_, other)) => (whole, Fork::Parts(trail, other)),
                        (1, Fork::Parts(one, _)) => (whole, Fork::Parts(one, trail)),
                        _ => (Match { trail, ..whole }, fork),
                    };
                    self.share_out(whole, fork, all, &sites, &mut shares);
                }
                _ => self.share_out(whole, fork, all, &sites, &mut shares),
            }
        }
        shares
    }

    /// `sites` are all those of one of the three lists of heads.
    fn share_out(
        &mut self,
        whole: Match,
        fork: Fork,
        all: [&[Head]; 3],
        sites: &[SiteId],
        shares: &mut Vec<(Root, Trail, Fork)>,
    ) {
        let mut units: Vec<_> = sites.iter().map(|&site| self.trails.chains.home(site).unit).collect();
        units.sort_unstable();
        units.dedup();
        let is_in =
            |chains: &Chains, head: &Head, unit| head.0.is_some_and(|site| chains.home(site).unit == unit);
        if let [unit] = units[..]
            && all.iter().all(|heads| heads.iter().all(|head| is_in(&self.trails.chains, head, unit)))
        {
            return shares.push((Root::Unit(unit), whole.trail, fork));
        }
        shares.push((Root::Callers(self.fields[whole.field as usize].class), whole.trail, fork));
        for unit in units {
            let mut within = |heads: &[Head]| {
                let heads: Vec<_> =
                    heads.iter().copied().filter(|it| is_in(&self.trails.chains, it, unit)).collect();
                self.trails.of_heads(heads)
            };
            let Some(trail) = within(all[2]) else { continue };
            let fork = match fork {
                Fork::Via(..) => within(all[0]).map(|_| fork),
                Fork::Parts(..) => within(all[0]).and_then(|one| Some(Fork::Parts(one, within(all[1])?))),
            };
            shares.extend(fork.map(|fork| (Root::Unit(unit), trail, fork)));
        }
    }

    fn under(&mut self, heads: &[Head], site: SiteId) -> Option<Trail> {
        let deeper = at_site(heads, site).iter().filter(|head| matches!(head.1, Next::Trail(_)));
        self.trails.trail(deeper.map(|head| (Gate::UNSEEN, head.1)))
    }

    /// `None` if there are too many.
    fn tuples(&mut self, root: Root, shares: &[Share], level: ContextLevel) -> Option<FxHashSet<Tuple>> {
        let size = |share: &Share| self.trails.size(share.2) * self.trails.size_of_fork(share.3);
        if level == ContextLevel::Whole && shares.iter().map(size).sum::<f32>() > MAX_CANDIDATES {
            return None;
        }
        let mut tuples = FxHashSet::default();
        let mut done = FxHashSet::default();
        for &(field, lone, trail, fork) in shares {
            let parts = match fork {
                Fork::Parts(one, other) => vec![(one, other)],
                Fork::Via(gate, twin) => {
                    let parts = self.trails.parts(twin, level)?;
                    let mut through = |trail| self.trails.step(gate, Next::Trail(trail));
                    parts.iter().map(|&(one, other)| (through(one), through(other))).collect()
                }
            };
            for (one, other) in parts {
                let trails = if lone == Lone::Creation { [trail, one, other] } else { [one, other, trail] };
                let mut shortened = |trail| self.trails.shortened(trail, level).unwrap_or(trail);
                let trails =
                    if level == ContextLevel::LastLine { trails.map(&mut shortened) } else { trails };
                if done.insert((field, trails)) {
                    self.multiply(root, field, trails, level, &mut tuples)?;
                }
            }
        }
        Some(tuples)
    }

    fn multiply(
        &mut self,
        root: Root,
        field: FieldIndex,
        trails: [Trail; 3],
        level: ContextLevel,
        tuples: &mut FxHashSet<Tuple>,
    ) -> Option<()> {
        let mut list = |at: usize| self.trails.list(trails[at], level, true);
        let creations = list(0)?;
        let accesses = [list(1)?, list(2)?];
        let chains = &self.trails.chains;
        // Three chains that have the same key belong to another root.
        let key = |chain| {
            let (site, rest) = chains.split(chain).filter(|_| level != ContextLevel::LastLine)?;
            match root {
                Root::Unit(_) => (!rest.is_empty()).then_some(site.0),
                Root::Callers(_) | Root::Field(_) => Some(chains.home(site).unit.0),
            }
        };
        for creations in creations.chunk_by(|one, other| one.0 == other.0) {
            let [stores, loads] = accesses.each_ref().map(|all| {
                let meeting = all
                    .chunk_by(|one, other| one.0 == other.0)
                    .filter(|it| self.aliases.meets(it[0].0, creations[0].0));
                Vec::from_iter(meeting.flatten().filter(|it| !it.1.is_empty()).map(|it| (key(it.1), it.1)))
            });
            for &(_, creation) in creations.iter().filter(|_| !stores.is_empty()) {
                let shared = key(creation);
                let mut others = None;
                for &(key, store) in &stores {
                    let loads = match key {
                        Some(_) if key == shared => others.get_or_insert_with(|| {
                            Vec::from_iter(loads.iter().copied().filter(|it| it.0 != key))
                        }),
                        _ => &loads,
                    };
                    tuples.extend(
                        loads.iter().map(|&(_, load)| Tuple { field, chains: [creation, store, load] }),
                    );
                    if tuples.len() > MAX_TUPLES && level != ContextLevel::LastLine {
                        return None;
                    }
                }
            }
        }
        Some(())
    }
}

fn at_site(heads: &[Head], site: SiteId) -> &[Head] {
    let onward = &heads[heads.partition_point(|head| head.0 < Some(site))..];
    &onward[..onward.partition_point(|head| head.0 == Some(site))]
}
