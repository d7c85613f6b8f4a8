//! Sets of chains, as a graph. A caller's set names its callees' sets, so it costs a step for each call however
//! many chains run through that.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::chains::{Chain, Chains, ContextLevel, SiteId};
use crate::points_to::{Id, Table, id};

id!(
    /// A set of chains.
    Trail
);
id!(
    /// A set of pairs of chains.
    Twin
);
id!(
    /// The sites at which a statement shows. Code outside the component has none of its own.
    Gate
);
id!(
    /// For a creation, its place. For an access, the places that its object can stem from.
    Leaf
);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Next {
    Leaf(Leaf),
    Trail(Trail),
}

pub(super) type Step = (Gate, Next);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Fork {
    /// Each chain of the first goes with each of the second.
    Parts(Trail, Trail),
    /// Both go through this call.
    Via(Gate, Twin),
}

/// The first site of some chains. Only a chain with no site at all has none.
pub(super) type Head = (Option<SiteId>, Next);

/// `None` if there are more than the limit.
type Listed<T> = Option<Rc<[T]>>;

pub(super) struct Trails {
    pub chains: Chains,
    limit: usize,
    gates: Table<Gate, Rc<[Option<SiteId>]>>,
    single_gates: Vec<Gate>,
    /// For each trail and each twin, how many chains or pairs it has if none is there twice.
    sizes: [Vec<f32>; 2],
    trails: Table<Trail, Rc<[Step]>>,
    twins: Table<Twin, Rc<[Fork]>>,
    heads: FxHashMap<Trail, Rc<[Head]>>,
    listed: FxHashMap<(Trail, ContextLevel, bool), Listed<(Leaf, Chain)>>,
    parts: FxHashMap<(Twin, ContextLevel), Listed<(Trail, Trail)>>,
    shortened: FxHashMap<(Trail, ContextLevel), Option<Trail>>,
}

impl Gate {
    pub const UNSEEN: Self = Self(0);
}

fn set_of<T: Ord>(items: impl IntoIterator<Item = T>) -> Rc<[T]> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items.dedup();
    items.into()
}

impl Trails {
    /// Above level 0, no set of more than `limit` is listed.
    pub fn new(limit: usize) -> Self {
        let (chains, gates, trails, twins, heads, listed, parts, shortened, single_gates, sizes) =
            Default::default();
        let mut this = Self {
            chains,
            limit,
            gates,
            trails,
            twins,
            heads,
            listed,
            parts,
            shortened,
            single_gates,
            sizes,
        };
        this.gate([None]);
        this
    }

    pub fn gate(&mut self, sites: impl IntoIterator<Item = Option<SiteId>>) -> Gate {
        self.gates.id(set_of(sites))
    }

    /// The same for one site, which is asked for far more often.
    pub fn gate_at(&mut self, site: Option<SiteId>) -> Gate {
        let Some(SiteId(number)) = site else { return Gate::UNSEEN };
        while self.single_gates.len() <= number as usize {
            let gate = self.gate([Some(SiteId(self.single_gates.len() as u32))]);
            self.single_gates.push(gate);
        }
        self.single_gates[number as usize]
    }

    pub fn sites_of(&self, gate: Gate) -> Rc<[Option<SiteId>]> {
        self.gates[gate].clone()
    }

    /// `None` for no steps.
    pub fn trail(&mut self, steps: impl IntoIterator<Item = Step>) -> Option<Trail> {
        match set_of(steps) {
            steps if steps.is_empty() => None,
            steps => Some(match *steps {
                [(Gate::UNSEEN, Next::Trail(only))] => only,
                _ => {
                    let size = steps
                        .iter()
                        .map(|step| if let Next::Trail(it) = step.1 { self.size(it) } else { 1.0 })
                        .sum();
                    let trail = self.trails.id(steps);
                    self.sizes[0].resize(self.trails.len(), size);
                    trail
                }
            }),
        }
    }

    pub fn step(&mut self, gate: Gate, next: Next) -> Trail {
        self.trail([(gate, next)]).expect("there is a step")
    }

    pub fn twin(&mut self, forks: impl IntoIterator<Item = Fork>) -> Option<Twin> {
        match set_of(forks) {
            forks if forks.is_empty() => None,
            forks => Some(match *forks {
                [Fork::Via(Gate::UNSEEN, only)] => only,
                _ => {
                    let size = forks.iter().map(|&fork| self.size_of_fork(fork)).sum();
                    let twin = self.twins.id(forks);
                    self.sizes[1].resize(self.twins.len(), size);
                    twin
                }
            }),
        }
    }

    pub fn size(&self, trail: Trail) -> f32 {
        self.sizes[0][trail.position()]
    }

    pub fn size_of_fork(&self, fork: Fork) -> f32 {
        match fork {
            Fork::Parts(one, other) => self.size(one) * self.size(other),
            Fork::Via(_, twin) => self.sizes[1][twin.position()],
        }
    }

    pub fn forks(&self, twin: Twin) -> Rc<[Fork]> {
        self.twins[twin].clone()
    }

    pub fn of_heads(&mut self, heads: impl IntoIterator<Item = Head>) -> Option<Trail> {
        let steps: Vec<_> = heads.into_iter().map(|(site, next)| (self.gate_at(site), next)).collect();
        self.trail(steps)
    }

    /// In order of site. A head goes on to a trail only if all of that has further sites.
    pub fn heads(&mut self, trail: Trail) -> Rc<[Head]> {
        if let Some(known) = self.heads.get(&trail) {
            return known.clone();
        }
        let mut heads = Vec::new();
        for steps in self.trails[trail].clone().chunk_by(|one, other| one.0 == other.0) {
            let mut inner = Vec::new();
            for &(_, next) in steps {
                match next {
                    Next::Leaf(_) => inner.push((None, next)),
                    Next::Trail(trail) => inner.extend_from_slice(&self.heads(trail)),
                }
            }
            let sites = self.sites_of(steps[0].0);
            let ends: Vec<_> = inner.iter().filter(|head| head.0.is_none()).map(|head| head.1).collect();
            let deeper = match steps[0].0 {
                Gate::UNSEEN => None,
                _ if ends.is_empty() => self.trail(steps.iter().map(|step| (Gate::UNSEEN, step.1))),
                _ => self.of_heads(inner.iter().copied().filter(|head| head.0.is_some())),
            };
            for &site in sites.iter().filter(|site| site.is_some()) {
                heads.extend(ends.iter().copied().chain(deeper.map(Next::Trail)).map(|next| (site, next)));
            }
            heads.extend(inner.into_iter().filter(|_| sites.contains(&None)));
        }
        self.heads.entry(trail).or_insert(set_of(heads)).clone()
    }

    /// What a level keeps of each chain, as a whole one or as the rest of one.
    pub fn list(&mut self, trail: Trail, level: ContextLevel, is_whole: bool) -> Listed<(Leaf, Chain)> {
        let level = if level == ContextLevel::Ends && !is_whole { ContextLevel::LastLine } else { level };
        let key = (trail, level, is_whole && level != ContextLevel::LastLine && level != ContextLevel::Whole);
        if let Some(known) = self.listed.get(&key) {
            return known.clone();
        }
        // ContextLevel 0 does not mind which site is the first, and those are many.
        let heads = match level {
            ContextLevel::LastLine => self.trails[trail]
                .iter()
                .flat_map(|&(gate, next)| self.gates[gate].iter().map(move |&site| (site, next)))
                .collect(),
            _ => self.heads(trail),
        };
        let mut found = Vec::new();
        let is_complete = heads.iter().all(|&(site, next)| {
            let rests = match next {
                Next::Leaf(leaf) => Some(Rc::from([(leaf, Chain::EMPTY)])),
                Next::Trail(trail) => self.list(trail, level, false),
            };
            let chains = &mut self.chains;
            let mut extended = |rest| site.map_or(rest, |site| chains.extend(site, rest, level, is_whole));
            found.extend(rests.iter().flat_map(|it| it.iter()).map(|&(leaf, rest)| (leaf, extended(rest))));
            rests.is_some() && self.fits(&mut found, level)
        });
        let listed = is_complete.then(|| set_of(found));
        self.listed.entry(key).or_insert(listed).clone()
    }

    /// The pairs of trails that a twin stands for. They lack the calls that a level drops from the rest of a chain.
    pub fn parts(&mut self, twin: Twin, level: ContextLevel) -> Listed<(Trail, Trail)> {
        let level = if level == ContextLevel::Ends { ContextLevel::LastLine } else { level };
        if let Some(known) = self.parts.get(&(twin, level)) {
            return known.clone();
        }
        let mut found = Vec::new();
        let is_complete = self.forks(twin).iter().all(|&fork| {
            let (gate, inner) = match fork {
                Fork::Parts(one, other) => {
                    let part = self.shortened(one, level).zip(self.shortened(other, level));
                    (Gate::UNSEEN, part.map(|part| Rc::from([part])))
                }
                Fork::Via(gate, twin) => (gate, self.parts(twin, level)),
            };
            for &(one, other) in inner.iter().flat_map(|it| it.iter()) {
                let gate = if self.may_keep(gate, [one, other], level) { gate } else { Gate::UNSEEN };
                found.push((self.step(gate, Next::Trail(one)), self.step(gate, Next::Trail(other))));
            }
            inner.is_some() && self.fits(&mut found, level)
        });
        let listed = is_complete.then(|| set_of(found));
        self.parts.entry((twin, level)).or_insert(listed).clone()
    }

    /// Without the calls that a low level drops, many trails become the same.
    pub fn shortened(&mut self, trail: Trail, level: ContextLevel) -> Option<Trail> {
        if level == ContextLevel::Whole {
            return Some(trail);
        }
        if let Some(&known) = self.shortened.get(&(trail, level)) {
            return known;
        }
        let short = self.list(trail, level, false).and_then(|listed| {
            let steps = listed.iter().map(|&(leaf, chain)| {
                let sites: Vec<_> = self.chains.ids(chain).collect();
                sites.into_iter().rfold((Gate::UNSEEN, Next::Leaf(leaf)), |(gate, next), site| {
                    let next = if gate == Gate::UNSEEN { next } else { Next::Trail(self.step(gate, next)) };
                    (self.gate_at(Some(site)), next)
                })
            });
            let steps: Vec<_> = steps.collect();
            self.trail(steps)
        });
        *self.shortened.entry((trail, level)).or_insert(short)
    }

    fn may_keep(&mut self, gate: Gate, before: [Trail; 2], level: ContextLevel) -> bool {
        if level == ContextLevel::Whole {
            return true;
        }
        let heads = before.map(|trail| self.heads(trail));
        let is_last = heads.iter().any(|it| it[0].0.is_none());
        let mut sites = heads.iter().flat_map(|it| it.iter().map(|head| &head.0)).chain(&*self.gates[gate]);
        let is_recursive = |site: &Option<SiteId>| site.is_some_and(|it| self.chains.home(it).is_recursive);
        is_last || level == ContextLevel::Recursions && sites.any(is_recursive)
    }

    /// Duplicates go only once they could make the difference.
    fn fits<T: Ord>(&self, items: &mut Vec<T>, level: ContextLevel) -> bool {
        if items.len() > 2 * self.limit && level != ContextLevel::LastLine {
            items.sort_unstable();
            items.dedup();
            return items.len() <= self.limit;
        }
        true
    }
}
