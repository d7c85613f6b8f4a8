//! Counts the instructions that ran, which probes prove only where a line or a use begins.

use std::collections::BTreeMap;

use ducat_coverage::Count;
use ducat_data::{Fact, MethodEvidence};
use ducat_method::Flow;
use ducat_method::flow::Block;

/// By line, with 0 for code that has none. The copies of an instruction are one, covered if any is.
pub(crate) fn by_line(flow: &Flow, evidence: Option<&MethodEvidence>) -> BTreeMap<u16, Count> {
    let mut originals = BTreeMap::<_, bool>::new();
    for block in flow.graph.reachable_blocks() {
        let started = evidence.map(|evidence| started_in(flow, block, evidence)).unwrap_or_default();
        for (step, label) in block.labels.clone().enumerate().filter(|&(_, label)| flow.is_own(label)) {
            let ran = originals.entry((flow.method.lines[label], flow.first_copy(label))).or_default();
            *ran |= started.get(step) == Some(&Some(true));
        }
    }
    let mut lines = BTreeMap::<_, Count>::new();
    for ((line, _), ran) in originals {
        *lines.entry(line).or_default() += Count::of_flags([ran]);
    }
    lines
}

/// An instruction with no fact of its own takes the next known one in its block, or else the previous one.
fn started_in(flow: &Flow, block: &Block, evidence: &MethodEvidence) -> Vec<Option<bool>> {
    let offsets = block.labels.clone().map(|label| flow.method.offset(label));
    let mut started: Vec<_> =
        offsets.map(|at| evidence.observed(Fact::Ran { first: at, last: at })).collect();
    let exits = flow.graph.exits(block).iter();
    let left = exits.filter_map(|&edge| evidence.observed(Fact::Left(flow.exit(edge)))).max();
    fill_gaps(started.iter_mut().rev(), left);
    fill_gaps(started.iter_mut(), None);
    started
}

fn fill_gaps<'f>(facts: impl Iterator<Item = &'f mut Option<bool>>, mut nearest: Option<bool>) {
    for fact in facts {
        nearest = fact.or(nearest);
        *fact = nearest;
    }
}
