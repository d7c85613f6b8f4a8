//! Pairs the facts about a copy of around advice with those about the advice.

use ducat_classfile::Label;

use crate::flow::{Edge, Use};
use crate::{Fact, Flow};

pub(super) struct Counterpart<'f, 'a, 'c> {
    pub advice: &'f Flow<'a>,
    pub copy: &'f Flow<'c>,
    /// The advice's label for each of the copy's.
    pub labels: &'f [Label],
}

impl Counterpart<'_, '_, '_> {
    /// Each fact about the copy, with the one about the advice that it proves.
    pub fn facts(&self) -> impl Iterator<Item = (Fact, Fact)> {
        let (advice, copy) = (self.advice, self.copy);
        let started =
            self.labels.iter().enumerate().map(|(at, &label)| (copy.started(at), advice.started(label)));
        let edges = copy.graph.reachable_blocks().flat_map(|block| copy.graph.exits(block));
        let left = edges.map(|&edge| (Fact::Left(copy.exit(edge)), Fact::Left(advice.exit(self.edge(edge)))));
        started.chain(left).chain(copy.uses.iter().flat_map(|read| self.facts_of_use(read)))
    }

    fn edge(&self, Edge { from, to, jumps }: Edge) -> Edge {
        Edge { from: self.labels[from], to: self.labels[to], jumps }
    }

    fn facts_of_use(&self, read: &Use) -> Vec<(Fact, Fact)> {
        let (advice, copy, label) = (self.advice, self.copy, self.labels[read.at]);
        let Some(original) = advice.uses[advice.uses_in(&(label..label + 1))].first() else {
            return Vec::new();
        };
        let edges: Vec<_> = match read.decision {
            Some(decision) => {
                copy.decisions[decision].arms.iter().flat_map(|arm| &arm.edges).copied().map(Some).collect()
            }
            None => vec![None],
        };
        let mut facts = Vec::new();
        for &definition in &read.reaching {
            let at = copy.definitions[definition].at.map(|at| self.labels[at]);
            let Some(&same) = original.reaching.iter().find(|&&it| advice.definitions[it].at == at) else {
                continue;
            };
            facts.extend(edges.iter().map(|&edge| {
                let turn = edge.filter(|_| original.decision.is_some()).map(|it| self.edge(it));
                (copy.proof_of_use(read, definition, edge), advice.proof_of_use(original, same, turn))
            }));
        }
        facts
    }
}
