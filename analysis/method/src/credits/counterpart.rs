//! Pairs the facts about a copy that AspectJ made with those about its original.

use ducat_classfile::Label;
use ducat_data::Fact;

use crate::Flow;
use crate::flow::{Edge, Use};

pub(super) struct Counterpart<'f, 'a, 'c> {
    pub original: &'f Flow<'a>,
    pub copy: &'f Flow<'c>,
    /// The original's label for each instruction of the method that has the copy.
    pub labels: &'f [Option<Label>],
}

impl Counterpart<'_, '_, '_> {
    /// Each fact about the copy, with the one about the original that it proves.
    pub fn facts(&self) -> impl Iterator<Item = (Fact, Fact)> {
        let original = self.original;
        let copy = self.copy;
        let started = (0..)
            .zip(self.labels)
            .filter_map(|(at, &label)| Some((copy.started(at), original.started(label?))));
        let left = copy.graph.reachable_edges().filter_map(|edge| {
            Some((Fact::Left(copy.exit(edge)), Fact::Left(original.exit(self.edge(edge)?))))
        });
        started.chain(left).chain(copy.uses.iter().filter_map(|read| self.facts_of_use(read)).flatten())
    }

    fn edge(&self, edge: Edge) -> Option<Edge> {
        // A block may end in the weaver's instructions, which are not matched.
        let block = self.copy.graph.block_at(edge.from).labels.clone();
        let from = self.original.graph.block_at(block.rev().find_map(|at| self.labels[at])?).last();
        if !edge.jumps {
            return Some(Edge::fall_through(from));
        }
        let position = self.copy.method.instructions()[edge.from].targets().position(|to| to == edge.to)?;
        Some(Edge::jump(from, self.original.method.instructions()[from].targets().nth(position)?))
    }

    fn facts_of_use(&self, read: &Use) -> Option<Vec<(Fact, Fact)>> {
        let original = self.original;
        let copy = self.copy;
        let same_read = &original.uses[original.use_at(self.labels[read.at]?)?];
        let edges: Vec<_> = match read.decision {
            Some(decision) => {
                copy.decisions[decision].arms.iter().flat_map(|arm| &arm.edges).copied().map(Some).collect()
            }
            None => vec![None],
        };
        let mut facts = Vec::new();
        for &definition in &read.reaching {
            // What was defined ahead of the copy is the original's value at entry.
            let at = copy.definitions[definition].at.and_then(|at| self.labels[at]);
            let Some(&same) = same_read.reaching.iter().find(|&&other| original.definitions[other].at == at)
            else {
                continue;
            };
            for &edge in &edges {
                let turn = if same_read.decision.is_some() { Some(self.edge(edge?)?) } else { None };
                facts.push((
                    copy.proof_of_use(read, definition, edge),
                    original.proof_of_use(same_read, same, turn),
                ));
            }
        }
        Some(facts)
    }
}
