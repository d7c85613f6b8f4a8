//! Chooses a counterpart for each instruction of the original, in order.
//!
//! Added code has loads, constants and jumps just like the original's, so there are many ways to choose. The best has
//! the fewest stretches of added code between its counterparts, whose results go where the original's do. A pass from each end bounds where each counterpart can
//! be, and dynamic programming chooses within those bounds.

use ducat_classfile::Label;

use super::likeness::{Comparison, Likeness};

/// The most pairs of instructions that are weighed. Past it, each counterpart is the last one possible.
const MAX_PAIRS: usize = 1 << 22;

const COST_OF_ADDED_CODE: i32 = 4;

/// It outweighs the two stretches that a wrong choice can save.
const COST_OF_OTHER_CONSUMER: i32 = 3 * COST_OF_ADDED_CODE;

/// A wrapper takes the operands off the stack, and later loads its own copies for the original's consumer.
const COST_OF_OTHER_VARIABLE: i32 = 2 * COST_OF_OTHER_CONSUMER;

/// A possible counterpart, with the best choice for all the instructions up to it.
#[derive(Clone, Copy)]
struct Candidate {
    at: Label,
    cost: i32,
    /// An index among the candidates of the instruction before.
    previous: usize,
}

/// `None` if the rewritten instruction `at` cannot stand for the original's.
fn cost_of(label: Label, at: Label, comparison: &Comparison) -> Option<i32> {
    let mut cost = match comparison.likeness(label, at)? {
        Likeness::Same | Likeness::Inverted => 0,
        Likeness::Renumbered => 1,
        Likeness::Substitute => 3,
        // It must win over the moved `new`, which only some paths pass.
        Likeness::Blanked => return Some(-2 * COST_OF_ADDED_CODE),
    };
    if !comparison.have_like_consumers(label, at) {
        cost += COST_OF_OTHER_CONSUMER;
    }
    if !comparison.have_same_variable(label, at) {
        cost += COST_OF_OTHER_VARIABLE;
    }
    Some(cost)
}

/// The counterpart of each of `labels`, among the `length` instructions of the rewritten method.
pub(super) fn align(labels: &[Label], length: usize, comparison: &Comparison) -> Option<Vec<Label>> {
    let earliest = first_fits(labels.iter(), 0..length, comparison)?;
    let mut latest = first_fits(labels.iter().rev(), (0..length).rev(), comparison)?;
    latest.reverse();
    let pairs: usize = earliest.iter().zip(&latest).map(|(first, last)| last - first).sum();
    if pairs == 0 || pairs > MAX_PAIRS {
        return Some(latest);
    }

    let mut rows: Vec<Vec<Candidate>> = Vec::with_capacity(labels.len());
    for (index, &label) in labels.iter().enumerate() {
        let bounds = earliest[index]..=latest[index];
        let alike = bounds.filter_map(|at| Some((at, cost_of(label, at, comparison)?)));
        rows.push(match rows.last() {
            Some(before) => {
                // Added code rather stands between statements than between a value and its use.
                let parts_operand = comparison.has_consumer(labels[index - 1]);
                extend(before, alike, COST_OF_ADDED_CODE + i32::from(parts_operand))
            }
            None => alike.map(|(at, cost)| Candidate { at, cost, previous: 0 }).collect(),
        });
    }
    let mut chosen = cheapest(rows.last()?)?;
    let mut counterparts = vec![0; labels.len()];
    for (counterpart, row) in counterparts.iter_mut().zip(&rows).rev() {
        *counterpart = row[chosen].at;
        chosen = row[chosen].previous;
    }
    Some(counterparts)
}

/// Takes for each label the first of the remaining instructions that can stand for it.
fn first_fits<'l>(
    labels: impl Iterator<Item = &'l Label>,
    mut remaining: impl Iterator<Item = Label>,
    comparison: &Comparison,
) -> Option<Vec<Label>> {
    labels.map(|&label| remaining.find(|&other| comparison.likeness(label, other).is_some())).collect()
}

/// The candidates for one instruction. `alike` has them in order with their own costs, all after the first of `before`.
fn extend(
    before: &[Candidate],
    alike: impl Iterator<Item = (Label, i32)>,
    cost_of_added_code: i32,
) -> Vec<Candidate> {
    let mut row = Vec::new();
    // The last of `before` that precedes the candidate, and the cheapest up to there.
    let (mut last, mut best) = (0, 0);
    for (at, own_cost) in alike {
        while before.get(last + 1).is_some_and(|next| next.at < at) {
            last += 1;
            if before[last].cost <= before[best].cost {
                best = last;
            }
        }
        let after_added_code = before[best].cost + cost_of_added_code;
        let (previous, cost) = if before[last].at + 1 == at && before[last].cost <= after_added_code {
            (last, before[last].cost)
        } else {
            (best, after_added_code)
        };
        row.push(Candidate { at, cost: cost + own_cost, previous });
    }
    row
}

/// Of equals it takes the last, since added code mostly stands before what it is about.
fn cheapest(row: &[Candidate]) -> Option<usize> {
    (0..row.len()).rev().min_by_key(|&index| row[index].cost)
}
