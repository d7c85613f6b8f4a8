//! Lists the chains that a set stands for, as a level keeps them.
//!
//! Lines are dropped from the callees' chains before the callers' are built on them. So a set with a million whole
//! chains takes little time at a level that leaves ten. Every result is cached, since sets share their parts.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::sets::{ChainPairSet, ChainSet, ChainSets, Head, PairTerm, Prefix, Tail, Term, sorted_set};
use crate::contexts::allocation_sets::AllocationSet;
use crate::contexts::chains::{Chain, ContextLevel, Depth};

/// A chain, with the allocation sites of the object at its end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ListedChain {
    pub object: AllocationSet,
    pub chain: Chain,
}

/// Every pair of a chain of `first` and a chain of `second`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Product {
    pub first: ChainSet,
    pub second: ChainSet,
}

/// A sorted list. `None` if it would be longer than the limit.
type Limited<T> = Option<Rc<[T]>>;

pub struct Expander<'s> {
    pub sets: &'s mut ChainSets,
    /// Above level 0, a list may be given up once it is longer than this.
    limit: usize,
    chains: FxHashMap<(ChainSet, ContextLevel, Depth), Limited<ListedChain>>,
    products: FxHashMap<(ChainPairSet, ContextLevel), Limited<Product>>,
    shortened: FxHashMap<(ChainSet, ContextLevel), Option<ChainSet>>,
}

impl<'s> Expander<'s> {
    pub fn new(sets: &'s mut ChainSets, limit: usize) -> Self {
        Self {
            sets,
            limit,
            chains: FxHashMap::default(),
            products: FxHashMap::default(),
            shortened: FxHashMap::default(),
        }
    }

    /// What a level keeps of each chain of a set, in order of object. `None` if there are too many.
    pub fn chains(&mut self, set: ChainSet, level: ContextLevel) -> Limited<ListedChain> {
        self.chains_at(set, level, Depth::Outermost)
    }

    /// `depth` is that of the first lines of the set's chains.
    fn chains_at(&mut self, set: ChainSet, level: ContextLevel, depth: Depth) -> Limited<ListedChain> {
        // Requests that have the same answer get the same key.
        let (level, depth) = match (level, depth) {
            (ContextLevel::Ends, Depth::Inner) => (ContextLevel::LastLine, Depth::Inner),
            (ContextLevel::LastLine | ContextLevel::Whole, _) => (level, Depth::Inner),
            _ => (level, depth),
        };
        if let Some(known) = self.chains.get(&(set, level, depth)) {
            return known.clone();
        }
        let listed = self.list_chains(set, level, depth);
        self.chains.insert((set, level, depth), listed.clone());
        listed
    }

    fn list_chains(&mut self, set: ChainSet, level: ContextLevel, depth: Depth) -> Limited<ListedChain> {
        // Level 0 does not mind which line is truly the first, and finding that out is costly.
        let heads = match level {
            ContextLevel::LastLine => self.terms_by_line(set),
            _ => self.sets.heads(set),
        };
        let mut found = Vec::new();
        for &Head { line, tail } in heads.iter() {
            let rests = match tail {
                Tail::End(object) => Rc::from([ListedChain { object, chain: Chain::EMPTY }]),
                Tail::Chains(set) => self.chains_at(set, level, Depth::Inner)?,
            };
            found.extend(rests.iter().map(|&ListedChain { object, chain: rest }| {
                let chain = match line {
                    Some(line) => self.sets.chains.prepend_if_kept(line, rest, level, depth),
                    None => rest,
                };
                ListedChain { object, chain }
            }));
            if self.is_over_limit(&mut found, level) {
                return None;
            }
        }
        Some(sorted_set(found))
    }

    /// A set's terms, with one entry for each line of a prefix. These lack the guarantees of true heads.
    fn terms_by_line(&self, set: ChainSet) -> Rc<[Head]> {
        let by_line =
            |&Term { prefix, tail }| self.sets.lines_of(prefix).iter().map(move |&line| Head { line, tail });
        self.sets.terms(set).iter().flat_map(by_line).collect()
    }

    /// Writes a set of pairs as a union of products, for use after a call's line. The products lack the lines that
    /// the level drops there. `None` if there are too many.
    pub fn products(&mut self, pairs: ChainPairSet, level: ContextLevel) -> Limited<Product> {
        let level = if level == ContextLevel::Ends { ContextLevel::LastLine } else { level };
        if let Some(known) = self.products.get(&(pairs, level)) {
            return known.clone();
        }
        let listed = self.list_products(pairs, level);
        self.products.insert((pairs, level), listed.clone());
        listed
    }

    fn list_products(&mut self, pairs: ChainPairSet, level: ContextLevel) -> Limited<Product> {
        let mut found = Vec::new();
        for &term in self.sets.pair_terms(pairs).clone().iter() {
            let (prefix, products) = match term {
                PairTerm::Product(first, second) => {
                    let first = self.shortened(first, level);
                    let second = self.shortened(second, level);
                    (Prefix::NONE, Rc::from([Product { first: first?, second: second? }]))
                }
                PairTerm::Prefixed(prefix, pairs) => (prefix, self.products(pairs, level)?),
            };
            for &product in products.iter() {
                let prefix = if self.may_keep(prefix, product, level) { prefix } else { Prefix::NONE };
                found.push(self.prefixed(prefix, product));
            }
            if self.is_over_limit(&mut found, level) {
                return None;
            }
        }
        Some(sorted_set(found))
    }

    /// Puts a prefix before both sides of a product.
    pub fn prefixed(&mut self, prefix: Prefix, Product { first, second }: Product) -> Product {
        Product { first: self.sets.prefixed(prefix, first), second: self.sets.prefixed(prefix, second) }
    }

    /// Whether a level may keep an inner line of `prefix` before some chain of a product.
    fn may_keep(&mut self, prefix: Prefix, product: Product, level: ContextLevel) -> bool {
        if level == ContextLevel::Whole {
            return true;
        }
        let first = self.sets.heads(product.first);
        let second = self.sets.heads(product.second);
        let may_be_last_line = first[0].line.is_none() || second[0].line.is_none();
        let next_lines = first.iter().chain(second.iter()).map(|head| head.line);
        let mut lines = next_lines.chain(self.sets.lines_of(prefix).iter().copied()).flatten();
        may_be_last_line
            || level == ContextLevel::Recursions
                && lines.any(|line| self.sets.chains.scc_of(line).is_recursive)
    }

    /// A set with only the inner lines that a level keeps. Many sets then become the same, and are handled once.
    /// `None` if it has too many chains.
    pub fn shortened(&mut self, set: ChainSet, level: ContextLevel) -> Option<ChainSet> {
        if level == ContextLevel::Whole {
            return Some(set);
        }
        if let Some(&known) = self.shortened.get(&(set, level)) {
            return known;
        }
        let short = self.chains_at(set, level, Depth::Inner).and_then(|chains| {
            let terms: Vec<_> = chains.iter().map(|&chain| self.term_of(chain)).collect();
            self.sets.union(terms)
        });
        self.shortened.insert((set, level), short);
        short
    }

    /// The term that stands for just one chain.
    fn term_of(&mut self, ListedChain { object, chain }: ListedChain) -> Term {
        let lines: Vec<_> = self.sets.chains.line_ids(chain).collect();
        let mut term = Term { prefix: Prefix::NONE, tail: Tail::End(object) };
        for line in lines.into_iter().rev() {
            if term.prefix != Prefix::NONE {
                term.tail = Tail::Chains(self.sets.of_term(term));
            }
            term.prefix = self.sets.prefix_of_line(line);
        }
        term
    }

    /// To save time, a list is only rid of its duplicates and measured once it has twice the limit.
    fn is_over_limit<T: Ord>(&self, items: &mut Vec<T>, level: ContextLevel) -> bool {
        if level == ContextLevel::LastLine || items.len() <= 2 * self.limit {
            return false;
        }
        items.sort_unstable();
        items.dedup();
        items.len() > self.limit
    }
}
