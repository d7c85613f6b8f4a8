//! Divides associations among the roots of their tuples.
//!
//! Chains can meet further out than the innermost call that holds all three. For instance, `helper` may create an
//! object, store to it and load from it, and the three only meet in `main` because the object went through a static
//! field. The chains then share the call of `helper`, which must go:
//!
//! ```text
//! as they met in main              the tuple      its root
//! 9 > 2    9 > 3    9 > 4          2   3   4      helper
//! 9 > 2    9 > 3    10 > 4         as they are    main
//! ```
//!
//! This is done on the sets, without listing their chains. For each call with which all three sets have chains, the
//! rests of those chains make a new association, which is divided in its turn. The old one goes to the root in which
//! it starts. It may still hold combinations that belong to another root, and [`listing`](super::listing) skips those.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::tuple::Root;
use crate::contexts::associations::{Association, Associations, Grouping};
use crate::contexts::call_graph::SccId;
use crate::contexts::chain_sets::{ChainPairSet, ChainSet, ChainSets, Head, PairTerm, Prefix, Tail, Term};
use crate::contexts::chains::LineId;
use crate::contexts::component::{Component, FieldIndex};

/// A field falls back if its associations unfold into more terms.
const MAX_TERMS: usize = 12_000;

/// A part of an [`Association`], with just one term of its pairs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Share {
    pub field: FieldIndex,
    pub grouping: Grouping,
    pub single: ChainSet,
    pub pairs: PairTerm,
}

/// Takes all associations, and gives the shares of each root. A field that takes too long is made to fall back.
pub fn divide(
    associations: &mut Associations,
    component: &Component,
    sets: &mut ChainSets,
) -> BTreeMap<Root, Vec<Share>> {
    let mut by_root = BTreeMap::<_, Vec<_>>::new();
    for (field, declared) in (0..).zip(&component.fields) {
        let seen = associations.take(field);
        let divider = Divider {
            sets,
            callers: Root::Callers(declared.class),
            work_list: seen.iter().copied().collect(),
            seen,
            shares: Vec::new(),
        };
        let Some(shares) = divider.run() else {
            associations.give_up(field);
            continue;
        };
        for (root, share) in shares {
            by_root.entry(root).or_default().push(share);
        }
    }
    by_root
}

/// Divides the associations of one field.
struct Divider<'d> {
    sets: &'d mut ChainSets,
    /// The field's root for chains that start in different methods.
    callers: Root,
    work_list: Vec<Association>,
    /// All that has been on the work list.
    seen: FxHashSet<Association>,
    shares: Vec<(Root, Share)>,
}

/// One of the three sets of chains that a [`Share`] combines.
#[derive(Clone, Copy)]
enum Factor {
    FirstOfPair,
    SecondOfPair,
    Single,
}

impl Factor {
    const ALL: [Self; 3] = [Self::FirstOfPair, Self::SecondOfPair, Self::Single];
}

/// A share with the heads of its three factors.
struct Factored {
    share: Share,
    heads: [Rc<[Head]>; 3],
}

impl Factored {
    fn heads(&self, factor: Factor) -> &[Head] {
        &self.heads[factor as usize]
    }

    fn fewest_heads(&self) -> &Rc<[Head]> {
        self.heads.iter().min_by_key(|heads| heads.len()).expect("there are three")
    }

    /// Puts another set in the place of a factor.
    fn replace(&mut self, factor: Factor, set: ChainSet, heads: Rc<[Head]>) {
        self.heads[factor as usize] = heads;
        match (factor, &mut self.share.pairs) {
            (Factor::Single, _) => self.share.single = set,
            (Factor::FirstOfPair, PairTerm::Product(first, _)) => *first = set,
            (Factor::SecondOfPair, PairTerm::Product(_, second)) => *second = set,
            (_, PairTerm::Prefixed(..)) => unreachable!("its two factors start alike, so neither stands out"),
        }
    }
}

impl Divider<'_> {
    /// `None` if there are too many terms.
    fn run(mut self) -> Option<Vec<(Root, Share)>> {
        let mut term_count = 0;
        while let Some(Association { field, grouping, single, pairs }) = self.work_list.pop() {
            let terms = self.sets.pair_terms(pairs).clone();
            for &pairs in terms.iter() {
                self.divide(Share { field, grouping, single, pairs });
            }
            term_count += terms.len();
            if term_count > MAX_TERMS {
                return None;
            }
        }
        Some(self.shares)
    }

    /// Puts an association on the work list that has the field and the grouping of `outer`.
    fn add_inner(&mut self, outer: Share, single: ChainSet, pairs: ChainPairSet) {
        let inner = Association { field: outer.field, grouping: outer.grouping, single, pairs };
        if self.seen.insert(inner) {
            self.work_list.push(inner);
        }
    }

    fn divide(&mut self, share: Share) {
        let single = self.sets.heads(share.single);
        match share.pairs {
            PairTerm::Product(first, second) => {
                let heads = [self.sets.heads(first), self.sets.heads(second), single];
                self.divide_factored(Factored { share, heads });
            }
            PairTerm::Prefixed(prefix, pairs) => {
                for &line in self.sets.lines_of(prefix).clone().iter() {
                    let Some(call) = line else {
                        self.add_inner(share, share.single, pairs);
                        continue;
                    };
                    let pairs = PairTerm::Prefixed(self.sets.prefix_of_line(call), pairs);
                    // Both chains of every pair start with this call. The tail only marks it as one, and is not read.
                    let heads = Rc::from([Head { line, tail: Tail::Chains(share.single) }]);
                    let heads = [Rc::clone(&heads), heads, single.clone()];
                    self.divide_factored(Factored { share: Share { pairs, ..share }, heads });
                }
            }
        }
    }

    fn divide_factored(&mut self, mut factored: Factored) {
        // A line that all three factors start with is among those of any one.
        let fewest = factored.fewest_heads().clone();
        let mut lines: Vec<_> = fewest.iter().filter_map(|head| head.line).collect();
        lines.dedup();
        for &line in &lines {
            if factored.heads.iter().all(|heads| !starting_with(heads, line).is_empty()) {
                self.strip_call(&factored, line);
            }
        }

        // Often most chains pass through one call. What lies wholly inside it has just gone to the work list.
        let is_in_call = |head: &Head| head.line == fewest[0].line && head.is_call();
        let reaches_outside = |&factor: &Factor| !factored.heads(factor).iter().all(is_in_call);
        let outside: Vec<_> = Factor::ALL.into_iter().filter(reaches_outside).collect();
        match outside[..] {
            [] => return,
            // Its chains inside the call make no tuple here, and may be so many that the root would step down.
            [factor] => {
                let heads: Rc<[_]> =
                    factored.heads(factor).iter().copied().filter(|head| !is_in_call(head)).collect();
                let set = self.sets.of_heads(heads.iter().copied()).expect("it reaches outside the call");
                factored.replace(factor, set, heads);
            }
            _ => {}
        }
        self.give_to_roots(&factored, &lines);
    }

    /// Makes an association of the chains that start with `call`, without that call.
    fn strip_call(&mut self, factored: &Factored, call: LineId) {
        let pairs = match factored.share.pairs {
            PairTerm::Prefixed(_, pairs) => Some(pairs),
            PairTerm::Product(..) => {
                let first = self.inside_call(factored.heads(Factor::FirstOfPair), call);
                let second = self.inside_call(factored.heads(Factor::SecondOfPair), call);
                let product = first.zip(second).map(|(first, second)| PairTerm::Product(first, second));
                self.sets.pair_union(product)
            }
        };
        let single = self.inside_call(factored.heads(Factor::Single), call);
        if let (Some(single), Some(pairs)) = (single, pairs) {
            self.add_inner(factored.share, single, pairs);
        }
    }

    /// The rests of the chains that start with `call` and go on.
    fn inside_call(&mut self, heads: &[Head], call: LineId) -> Option<ChainSet> {
        let calls = starting_with(heads, call).iter().filter(|head| head.is_call());
        self.sets.union(calls.map(|head| Term { prefix: Prefix::NONE, tail: head.tail }))
    }

    /// `lines` are the first lines of one factor, so no other SCC can be a root.
    fn give_to_roots(&mut self, factored: &Factored, lines: &[LineId]) {
        let mut sccs: Vec<_> = lines.iter().map(|&line| self.sets.chains.scc_of(line).id).collect();
        sccs.sort_unstable();
        sccs.dedup();
        if let [scc] = sccs[..]
            && factored.heads.iter().all(|heads| heads.iter().all(|head| self.starts_in(head, scc)))
        {
            self.shares.push((Root::Scc(scc), factored.share));
            return;
        }
        self.shares.push((self.callers, factored.share));
        for scc in sccs {
            if let Some(share) = self.share_of_scc(factored, scc) {
                self.shares.push((Root::Scc(scc), share));
            }
        }
    }

    /// The part of a share whose three chains all start in one SCC.
    fn share_of_scc(&mut self, factored: &Factored, scc: SccId) -> Option<Share> {
        let mut part_of = |factor| {
            let mut heads = factored.heads(factor).to_vec();
            heads.retain(|head| self.starts_in(head, scc));
            self.sets.of_heads(heads)
        };
        let single = part_of(Factor::Single)?;
        let first = part_of(Factor::FirstOfPair)?;
        let pairs = match factored.share.pairs {
            PairTerm::Product(..) => PairTerm::Product(first, part_of(Factor::SecondOfPair)?),
            prefixed @ PairTerm::Prefixed(..) => prefixed,
        };
        Some(Share { single, pairs, ..factored.share })
    }

    fn starts_in(&self, head: &Head, scc: SccId) -> bool {
        head.line.is_some_and(|line| self.sets.chains.scc_of(line).id == scc)
    }
}

/// `heads` are in order of line.
fn starting_with(heads: &[Head], line: LineId) -> &[Head] {
    let onward = &heads[heads.partition_point(|head| head.line < Some(line))..];
    &onward[..onward.partition_point(|head| head.line == Some(line))]
}
