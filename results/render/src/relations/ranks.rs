//! Gives each box of a picture its rank, with what it depends on above it as far as cycles allow.

use std::collections::BTreeMap;

use ducat_program::relations::feedback_arcs::{self, Arc};

/// The rank of each of `count` boxes. An arc leads from a box to one that it depends on, and weighs what it costs to
/// draw it the wrong way. Two boxes that an arc joins never have one rank.
pub(super) fn of(count: usize, arcs: &[Arc]) -> Vec<usize> {
    let arcs = merged(arcs);
    let order = feedback_arcs::order(count, &arcs);
    let mut neighbours = vec![Vec::new(); count];
    for &(from, to, _) in &arcs {
        neighbours[from].push(to);
        neighbours[to].push(from);
    }
    let mut ranks = below_earlier_neighbours(&order, &neighbours);
    // A box sinks if that makes its arcs shorter on the whole.
    for &node in order.iter().rev() {
        let lower: Vec<_> =
            neighbours[node].iter().map(|&other| ranks[other]).filter(|&rank| rank > ranks[node]).collect();
        if let Some(highest) = lower.iter().min()
            && 2 * lower.len() > neighbours[node].len()
        {
            ranks[node] = highest - 1;
        }
    }
    ranks
}

/// One arc for all those with the same ends, and none from a box to itself.
fn merged(arcs: &[Arc]) -> Vec<Arc> {
    let mut weights = BTreeMap::<_, i64>::new();
    for &(from, to, weight) in arcs {
        if from != to {
            *weights.entry((from, to)).or_default() += weight;
        }
    }
    weights.into_iter().map(|((from, to), weight)| (from, to, weight)).collect()
}

/// Ranks each box below its neighbours that come earlier in `order`. Boxes without an arc would make one long row at
/// the top, so they fill a square at the bottom.
fn below_earlier_neighbours(order: &[usize], neighbours: &[Vec<usize>]) -> Vec<usize> {
    let mut ranks = vec![None; order.len()];
    for &node in order.iter().filter(|&&node| !neighbours[node].is_empty()) {
        let lowest = neighbours[node].iter().filter_map(|&other| ranks[other]).max();
        ranks[node] = Some(lowest.map_or(0, |rank| rank + 1));
    }
    let below_all = ranks.iter().flatten().max().map_or(0, |last| last + 1);
    let row_length = order.len().isqrt() + 2;
    for (number, isolated) in ranks.iter_mut().filter(|rank| rank.is_none()).enumerate() {
        *isolated = Some(below_all + number / row_length);
    }
    ranks.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_cheapest_arc_of_a_cycle_points_down() {
        assert_eq!(of(5, &[(0, 1, 9), (1, 2, 9), (2, 0, 1), (3, 0, 1), (3, 3, 1)]), [2, 1, 0, 3, 4]);
    }

    #[test]
    fn no_arc_stays_in_one_row() {
        for count in 2..40 {
            let arcs: Vec<_> =
                (0..3 * count).map(|seed| (seed % count, seed * seed * 7 / 3 % count, 1)).collect();
            let ranks = of(count, &arcs);
            assert!(arcs.iter().all(|&(from, to, _)| from == to || ranks[from] != ranks[to]), "{count}");
        }
    }
}
