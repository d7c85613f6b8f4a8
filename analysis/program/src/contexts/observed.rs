//! Finds the tuple that a run has covered, from its call stacks at a creation, a store and a load.
//!
//! The stacks are shortened by the rules that the analysis follows, so they give the tuple that it has predicted.

use super::analysis::ContextAnalysis;
use super::call_graph::Scc;
use super::chains::{Chain, ContextLevel};
use super::component::{ComponentMethod, MethodLine};
use super::tuples::{Root, Tuple};

impl ContextAnalysis {
    /// The chain of a stack that has its outermost call first. Methods that a compiler made up are left out, and of
    /// the frames of a recursion only the innermost stays.
    pub fn chain_of_stack(&mut self, stack: &[MethodLine]) -> Chain {
        let mut chain = Chain::EMPTY;
        let mut inner_scc = None;
        for &frame in stack.iter().rev() {
            if self.class(frame.class).written_method(frame.method).is_none() {
                continue;
            }
            let scc = self.scc_of(ComponentMethod { class: frame.class, position: frame.method });
            if inner_scc != Some(scc.id) {
                let line = self.chains.line_id(frame, scc);
                chain = self.chains.prepend(line, chain);
            }
            inner_scc = Some(scc.id);
        }
        chain
    }

    /// A method that ran although the analysis did not reach it gets an SCC of its own.
    fn scc_of(&mut self, method: ComponentMethod) -> Scc {
        *self.sccs.entry(method).or_insert_with(|| {
            let id = self.next_scc;
            self.next_scc += 1;
            Scc { id, is_recursive: false }
        })
    }

    /// Takes the [chains of whole stacks](Self::chain_of_stack), and gives the tuple that they cover, with its level.
    /// `None` if the store or the load is outside the component.
    pub fn observed_tuple(&mut self, mut tuple: Tuple) -> Option<(Tuple, ContextLevel)> {
        let [_, store, load] = tuple.chains;
        if store.is_empty() || load.is_empty() {
            return None;
        }
        while let Some(inner) = self.chains.strip_common_call(tuple.chains) {
            tuple.chains = inner;
        }
        let root = match self.chains.common_scc(tuple.chains) {
            Some(scc) => Root::Scc(scc),
            None => Root::Callers(self.field(tuple.field).class),
        };
        let highest = self.levels.get(&(root, tuple.field)).or(self.roots.get(&root));
        let level = highest.map_or(self.level, |&highest| highest.min(self.level));
        let of_root = self.project(tuple, level);
        if self.roots.contains_key(&Root::Fallback(tuple.field)) && !self.tuples.contains_key(&of_root) {
            return Some((self.project(tuple, ContextLevel::LastLine), ContextLevel::LastLine));
        }
        Some((of_root, level))
    }
}
