//! Lists the tuples of one root, each field's at the highest level at which they are few enough.
//!
//! The root's shares are first written as products of three sets: creations, stores and loads. Each combination of
//! their chains is a tuple, unless the points-to analysis puts them on different objects, or they belong to another
//! root.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::roots::Share;
use super::tuple::{Root, Tuple};
use crate::budget::{Limit, Meter};
use crate::contexts::allocation_sets::{AllocationSet, AllocationSets};
use crate::contexts::associations::Grouping;
use crate::contexts::call_graph::SccId;
use crate::contexts::chain_sets::{ChainSet, Expander, ListedChain, PairTerm, Product};
use crate::contexts::chains::{Chain, ContextLevel, LineId};
use crate::contexts::component::FieldIndex;

/// The tuples that a root can have above level 0. As many again are shared among the fields that rise above the others.
pub const MAX_TUPLES: usize = 10_000;

/// The combinations of whole chains that are tried for each tuple. Many turn out to be on different objects.
const CANDIDATES_FOR_TUPLE: f32 = 100.0;

pub struct ListedTuples {
    pub level: ContextLevel,
    pub tuples: FxHashSet<Tuple>,
}

/// Why tuples are not listed at a level.
enum Stop {
    TooMany,
    OverBudget(Limit),
}

pub struct RootLister<'l, 's> {
    pub root: Root,
    pub expander: &'l mut Expander<'s>,
    pub allocations: &'l AllocationSets,
    pub meter: &'l Meter,
}

impl RootLister<'_, '_> {
    /// The tuples of each field. All get the level at which they fit together. Then each may rise again, the smallest
    /// first, so that one field with too many chains takes no other down.
    pub fn by_field(&mut self, mut shares: Vec<Share>) -> Result<BTreeMap<FieldIndex, ListedTuples>, Limit> {
        shares.sort_unstable();
        shares.dedup();
        let together = match self.above(ContextLevel::LastLine, &shares, MAX_TUPLES)? {
            Some(found) => found,
            None => self.at(ContextLevel::LastLine, &shares, usize::MAX)?.expect("there is no limit"),
        };
        let level = together.level;
        let mut fields = BTreeMap::new();
        for tuple in together.tuples {
            let listed = fields
                .entry(tuple.field)
                .or_insert_with(|| ListedTuples { level, tuples: FxHashSet::default() });
            listed.tuples.insert(tuple);
        }
        let mut waiting: Vec<_> = shares.chunk_by(|one, other| one.field == other.field).collect();
        waiting.retain(|shares| fields.contains_key(&shares[0].field));
        waiting.sort_by_key(|shares| Reverse(fields[&shares[0].field].tuples.len()));
        let mut room = MAX_TUPLES;
        while let Some(shares) = waiting.pop() {
            if let Some(found) = self.above(level, shares, room / (waiting.len() + 1))? {
                room -= found.tuples.len();
                fields.insert(shares[0].field, found);
            }
        }
        fields.retain(|_, listed| !listed.tuples.is_empty());
        Ok(fields)
    }

    /// The tuples at the highest level above `floor` at which there are at most `limit`.
    fn above(
        &mut self,
        floor: ContextLevel,
        shares: &[Share],
        limit: usize,
    ) -> Result<Option<ListedTuples>, Limit> {
        let mut at = |level| if level > floor { self.at(level, shares, limit) } else { Ok(None) };
        if let Some(whole) = at(ContextLevel::Whole)? {
            return Ok(Some(whole));
        }
        // Level 1 costs far less than level 2, which cannot fit if that does not.
        let ends = at(ContextLevel::Ends)?;
        if ends.is_none() && floor < ContextLevel::Ends {
            return Ok(None);
        }
        Ok(at(ContextLevel::Recursions)?.or(ends))
    }

    fn at(
        &mut self,
        level: ContextLevel,
        shares: &[Share],
        limit: usize,
    ) -> Result<Option<ListedTuples>, Limit> {
        let Self { root, ref mut expander, allocations, meter } = *self;
        match (Lister { root, level, limit, expander, allocations, meter, tuples: FxHashSet::default() })
            .list(shares)
        {
            Ok(found) => Ok(Some(found)),
            Err(Stop::TooMany) => Ok(None),
            Err(Stop::OverBudget(limit)) => Err(limit),
        }
    }
}

/// Every combination of a creation, a store and a load of one field.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Candidates {
    field: FieldIndex,
    creations: ChainSet,
    stores: ChainSet,
    loads: ChainSet,
}

/// The root further in that a combination belongs to, if all its three chains name the same one.
#[derive(Clone, Copy, PartialEq)]
enum InnerRoot {
    CalleeAt(LineId),
    Scc(SccId),
}

/// The chain of a store or a load.
#[derive(Clone, Copy)]
struct AccessChain {
    chain: Chain,
    inner_root: Option<InnerRoot>,
}

/// Lists the tuples of one root at one level.
struct Lister<'l, 's> {
    root: Root,
    level: ContextLevel,
    limit: usize,
    expander: &'l mut Expander<'s>,
    allocations: &'l AllocationSets,
    meter: &'l Meter,
    tuples: FxHashSet<Tuple>,
}

impl Lister<'_, '_> {
    fn list(mut self, shares: &[Share]) -> Result<ListedTuples, Stop> {
        let sets = &*self.expander.sets;
        let size = |share: &Share| sets.size(share.single) * sets.size_of_pair_term(share.pairs);
        if self.level == ContextLevel::Whole
            && shares.iter().map(size).sum::<f32>() > CANDIDATES_FOR_TUPLE * self.limit as f32
        {
            return Err(Stop::TooMany);
        }
        let mut done = FxHashSet::default();
        for share in shares {
            for product in self.products_of(share.pairs)? {
                let candidates = self.candidates(share, product);
                if done.insert(candidates) {
                    self.add_tuples(candidates)?;
                }
            }
        }
        Ok(ListedTuples { level: self.level, tuples: self.tuples })
    }

    fn products_of(&mut self, pairs: PairTerm) -> Result<Vec<Product>, Stop> {
        match pairs {
            PairTerm::Product(first, second) => Ok(vec![Product { first, second }]),
            PairTerm::Prefixed(prefix, pairs) => {
                let products = self.expander.products(pairs, self.level).ok_or(Stop::TooMany)?;
                Ok(products.iter().map(|&product| self.expander.prefixed(prefix, product)).collect())
            }
        }
    }

    fn candidates(&mut self, share: &Share, Product { first, second }: Product) -> Candidates {
        let mut sets = match share.grouping {
            Grouping::SingleCreation => [share.single, first, second],
            Grouping::SingleLoad => [first, second, share.single],
        };
        // Level 0 has no limit to end the work, so it must not multiply the same short chains again and again.
        if self.level == ContextLevel::LastLine {
            sets = sets.map(|set| self.expander.shortened(set, self.level).unwrap_or(set));
        }
        let [creations, stores, loads] = sets;
        Candidates { field: share.field, creations, stores, loads }
    }

    fn add_tuples(&mut self, candidates: Candidates) -> Result<(), Stop> {
        let creations = self.expander.chains(candidates.creations, self.level).ok_or(Stop::TooMany)?;
        let stores = self.expander.chains(candidates.stores, self.level).ok_or(Stop::TooMany)?;
        let loads = self.expander.chains(candidates.loads, self.level).ok_or(Stop::TooMany)?;
        for creations in by_object(&creations) {
            let stores = self.accesses_to(creations[0].object, &stores);
            let loads = self.accesses_to(creations[0].object, &loads);
            self.meter.check().map_err(Stop::OverBudget)?;
            for creation in creations {
                self.add_tuples_of_creation(candidates.field, creation.chain, &stores, &loads)?;
            }
        }
        Ok(())
    }

    /// The accesses that are in the component, and can be on an object from the allocation site `created`.
    fn accesses_to(&self, created: AllocationSet, accesses: &[ListedChain]) -> Vec<AccessChain> {
        by_object(accesses)
            .filter(|accesses| self.allocations.may_alias(accesses[0].object, created))
            .flatten()
            .filter(|access| !access.chain.is_empty())
            .map(|access| AccessChain { chain: access.chain, inner_root: self.inner_root(access.chain) })
            .collect()
    }

    fn add_tuples_of_creation(
        &mut self,
        field: FieldIndex,
        creation: Chain,
        stores: &[AccessChain],
        loads: &[AccessChain],
    ) -> Result<(), Stop> {
        let inner_root = self.inner_root(creation);
        let mut loads_elsewhere: Option<Vec<_>> = None;
        for store in stores {
            let loads = if inner_root.is_some() && store.inner_root == inner_root {
                loads_elsewhere.get_or_insert_with(|| {
                    loads.iter().copied().filter(|load| load.inner_root != inner_root).collect()
                })
            } else {
                loads
            };
            let tuple = |load: &AccessChain| Tuple { field, chains: [creation, store.chain, load.chain] };
            self.tuples.extend(loads.iter().map(tuple));
            if self.tuples.len() > self.limit {
                return Err(Stop::TooMany);
            }
        }
        Ok(())
    }

    /// `None` at level 0, where a chain no longer shows where it started.
    fn inner_root(&self, chain: Chain) -> Option<InnerRoot> {
        if self.level == ContextLevel::LastLine {
            return None;
        }
        let chains = &self.expander.sets.chains;
        let link = chains.split(chain)?;
        match self.root {
            Root::Scc(_) if link.rest.is_empty() => None,
            Root::Scc(_) => Some(InnerRoot::CalleeAt(link.first)),
            Root::Callers(_) | Root::Fallback(_) => Some(InnerRoot::Scc(chains.scc_of(link.first).id)),
        }
    }
}

fn by_object(chains: &[ListedChain]) -> impl Iterator<Item = &[ListedChain]> {
    chains.chunk_by(|one, other| one.object == other.object)
}
