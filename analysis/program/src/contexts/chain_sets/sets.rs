//! Builds and interns the expressions for sets of chains.

use std::rc::Rc;

use index_vec::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;

use crate::contexts::allocation_sets::AllocationSet;
use crate::contexts::chains::{Chains, LineId};
use crate::interner::Interner;

define_index_type! {
    /// A set of chains: a union of [`Term`]s.
    pub struct ChainSet = u32;
}

define_index_type! {
    /// A set of pairs of chains: a union of [`PairTerm`]s.
    pub struct ChainPairSet = u32;
}

define_index_type! {
    /// What a statement adds to the front of the chains that pass it: any one of a set of lines, where `None` adds
    /// nothing. A statement of the component has its own line. Other code has `None`, and in a recursion also the
    /// lines from which the component calls it.
    pub struct Prefix = u32;
}

impl Prefix {
    /// Adds nothing to a chain.
    pub const NONE: Self = Self::from_raw_unchecked(0);
}

/// What follows the first line of some chains.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tail {
    /// The chain ends at a creation, a store or a load, whose object comes from these allocation sites.
    End(AllocationSet),
    /// It goes on with any chain of this set.
    Chains(ChainSet),
}

/// Each line of the prefix, before each chain of the tail.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term {
    pub prefix: Prefix,
    pub tail: Tail,
}

impl Term {
    pub fn prefixed(prefix: Prefix, set: ChainSet) -> Self {
        Self { prefix, tail: Tail::Chains(set) }
    }

    /// The chains of a set as they are.
    pub fn all_of(set: ChainSet) -> Self {
        Self::prefixed(Prefix::NONE, set)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PairTerm {
    /// Every pair of a chain of the first set and a chain of the second.
    Product(ChainSet, ChainSet),
    /// The pairs of a callee, with the line of one call before both chains of each.
    Prefixed(Prefix, ChainPairSet),
}

/// The chains of a set that start with one line and go on alike. Unlike a [`Term`], it shows their true first line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Head {
    /// `None` only for the empty chain.
    pub line: Option<LineId>,
    /// If this is a set, the empty chain is not in it.
    pub tail: Tail,
}

impl Head {
    /// Whether its line is a call, and not the end of the chain.
    pub fn is_call(&self) -> bool {
        matches!(self.tail, Tail::Chains(_))
    }
}

pub struct ChainSets {
    pub chains: Chains,
    prefixes: Interner<Prefix, Rc<[Option<LineId>]>>,
    /// The prefix that has only this line. These are asked for far more often than the others.
    line_prefixes: IndexVec<LineId, Prefix>,
    sets: Interner<ChainSet, Rc<[Term]>>,
    pair_sets: Interner<ChainPairSet, Rc<[PairTerm]>>,
    /// Estimates of how many chains and pairs the sets have. They can be far beyond the range of an integer.
    set_sizes: IndexVec<ChainSet, f32>,
    pair_set_sizes: IndexVec<ChainPairSet, f32>,
    heads: FxHashMap<ChainSet, Rc<[Head]>>,
}

pub(super) fn sorted_set<T: Ord>(items: impl IntoIterator<Item = T>) -> Rc<[T]> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items.dedup();
    items.into()
}

impl ChainSets {
    pub fn new() -> Self {
        let mut sets = Self {
            chains: Chains::default(),
            prefixes: Interner::default(),
            line_prefixes: IndexVec::new(),
            sets: Interner::default(),
            pair_sets: Interner::default(),
            set_sizes: IndexVec::new(),
            pair_set_sizes: IndexVec::new(),
            heads: FxHashMap::default(),
        };
        let first = sets.prefix([None]);
        debug_assert_eq!(first, Prefix::NONE);
        sets
    }

    pub fn prefix(&mut self, lines: impl IntoIterator<Item = Option<LineId>>) -> Prefix {
        self.prefixes.intern(sorted_set(lines))
    }

    pub fn prefix_of_line(&mut self, line: LineId) -> Prefix {
        while self.line_prefixes.next_idx() <= line {
            let prefix = self.prefix([Some(self.line_prefixes.next_idx())]);
            self.line_prefixes.push(prefix);
        }
        self.line_prefixes[line]
    }

    /// `None` if there are no terms.
    pub fn union(&mut self, terms: impl IntoIterator<Item = Term>) -> Option<ChainSet> {
        let terms = sorted_set(terms);
        match *terms {
            [] => None,
            [Term { prefix: Prefix::NONE, tail: Tail::Chains(only) }] => Some(only),
            _ => {
                let size = terms.iter().map(|&term| self.size_of_term(term)).sum();
                let set = self.sets.intern(terms);
                if set == self.set_sizes.next_idx() {
                    self.set_sizes.push(size);
                }
                Some(set)
            }
        }
    }

    /// `None` if there are no terms.
    pub fn pair_union(&mut self, terms: impl IntoIterator<Item = PairTerm>) -> Option<ChainPairSet> {
        let terms = sorted_set(terms);
        match *terms {
            [] => None,
            [PairTerm::Prefixed(Prefix::NONE, only)] => Some(only),
            _ => {
                let size = terms.iter().map(|&term| self.size_of_pair_term(term)).sum();
                let set = self.pair_sets.intern(terms);
                if set == self.pair_set_sizes.next_idx() {
                    self.pair_set_sizes.push(size);
                }
                Some(set)
            }
        }
    }

    pub fn of_term(&mut self, term: Term) -> ChainSet {
        self.union([term]).expect("there is a term")
    }

    /// The chains of `set`, each after a line of `prefix`.
    pub fn prefixed(&mut self, prefix: Prefix, set: ChainSet) -> ChainSet {
        self.of_term(Term::prefixed(prefix, set))
    }

    /// `None` if there are no heads.
    pub fn of_heads(&mut self, heads: impl IntoIterator<Item = Head>) -> Option<ChainSet> {
        let term = |Head { line, tail }| Term {
            prefix: line.map_or(Prefix::NONE, |line| self.prefix_of_line(line)),
            tail,
        };
        let terms: Vec<_> = heads.into_iter().map(term).collect();
        self.union(terms)
    }

    /// In order, so `None` comes first.
    pub fn lines_of(&self, prefix: Prefix) -> &Rc<[Option<LineId>]> {
        &self.prefixes[prefix]
    }

    pub fn terms(&self, set: ChainSet) -> &Rc<[Term]> {
        &self.sets[set]
    }

    pub fn pair_terms(&self, set: ChainPairSet) -> &Rc<[PairTerm]> {
        &self.pair_sets[set]
    }

    /// How many chains a set has, if no two terms have one in common and each prefix has one line.
    pub fn size(&self, set: ChainSet) -> f32 {
        self.set_sizes[set]
    }

    fn size_of_term(&self, term: Term) -> f32 {
        match term.tail {
            Tail::End(_) => 1.0,
            Tail::Chains(set) => self.size(set),
        }
    }

    /// How many pairs a term has, on the assumptions of [`Self::size`].
    pub fn size_of_pair_term(&self, term: PairTerm) -> f32 {
        match term {
            PairTerm::Product(first, second) => self.size(first) * self.size(second),
            PairTerm::Prefixed(_, pairs) => self.pair_set_sizes[pairs],
        }
    }

    /// The chains of a set by their first lines, in order of line.
    pub fn heads(&mut self, set: ChainSet) -> Rc<[Head]> {
        if let Some(known) = self.heads.get(&set) {
            return known.clone();
        }
        let mut heads = Vec::new();
        for terms in self.terms(set).clone().chunk_by(|one, other| one.prefix == other.prefix) {
            self.add_heads(terms, &mut heads);
        }
        let heads = sorted_set(heads);
        self.heads.insert(set, heads.clone());
        heads
    }

    /// `terms` all have the same prefix.
    fn add_heads(&mut self, terms: &[Term], heads: &mut Vec<Head>) {
        let prefix = terms[0].prefix;
        let mut heads_of_tails = Vec::new();
        for &Term { tail, .. } in terms {
            match tail {
                Tail::End(_) => heads_of_tails.push(Head { line: None, tail }),
                Tail::Chains(set) => heads_of_tails.extend_from_slice(&self.heads(set)),
            }
        }
        if prefix != Prefix::NONE {
            let tails = self.ends_and_rest(terms, &heads_of_tails);
            for &line in self.lines_of(prefix).iter().flatten() {
                heads.extend(tails.iter().map(|&tail| Head { line: Some(line), tail }));
            }
        }
        if self.lines_of(prefix).contains(&None) {
            heads.extend(heads_of_tails);
        }
    }

    /// Regroups the tails of `terms` as a [`Head`] needs them: an end for each empty chain, and one set of the rest.
    fn ends_and_rest(&mut self, terms: &[Term], heads_of_tails: &[Head]) -> Vec<Tail> {
        let empty_chains = heads_of_tails.iter().filter(|head| head.line.is_none());
        let mut tails: Vec<_> = empty_chains.map(|head| head.tail).collect();
        let rest = if tails.is_empty() {
            self.union(terms.iter().map(|term| Term { prefix: Prefix::NONE, tail: term.tail }))
        } else {
            self.of_heads(heads_of_tails.iter().copied().filter(|head| head.line.is_some()))
        };
        tails.extend(rest.map(Tail::Chains));
        tails
    }
}
