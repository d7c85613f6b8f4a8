//! Gives each box of a picture its row, with what it depends on above it as far as cycles allow.

use std::collections::BTreeMap;

use ducat_program::relations::feedback_arcs::{self, Arc};

/// An arc leads from a box to one that it depends on, and weighs what it costs to draw it the wrong way.
/// Two boxes that an arc joins are never in one row.
pub(super) fn of(count: usize, arcs: &[Arc]) -> Vec<usize> {
    let mut weights = BTreeMap::<_, i64>::new();
    for arc in arcs.iter().filter(|arc| arc.0 != arc.1) {
        *weights.entry((arc.0, arc.1)).or_default() += arc.2;
    }
    let arcs: Vec<_> = weights.into_iter().map(|((from, to), weight)| (from, to, weight)).collect();
    let order = feedback_arcs::order(count, &arcs);
    let mut neighbours = vec![Vec::new(); count];
    for &(from, to, _) in &arcs {
        neighbours[from].push(to);
        neighbours[to].push(from);
    }
    // Boxes without an arc would make one long row.
    let mut ranks = vec![None; count];
    let mut loners = 0..;
    let width = count.isqrt() + 2;
    for &node in order.iter().filter(|&&node| !neighbours[node].is_empty()) {
        ranks[node] = Some(neighbours[node].iter().filter_map(|&it| ranks[it]).max().map_or(0, |it| it + 1));
    }
    let below = ranks.iter().flatten().max().map_or(0, |last| last + 1);
    let mut ranks: Vec<_> =
        ranks.iter().map(|it| it.unwrap_or_else(|| below + loners.next().unwrap_or(0) / width)).collect();
    // A box sinks if that makes its arcs shorter on the whole.
    for &node in order.iter().rev() {
        let lower: Vec<_> =
            neighbours[node].iter().map(|&it| ranks[it]).filter(|&it| it > ranks[node]).collect();
        if let Some(highest) = lower.iter().min().filter(|_| 2 * lower.len() > neighbours[node].len()) {
            ranks[node] = highest - 1;
        }
    }
    ranks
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
            let arcs: Vec<_> = (0..3 * count).map(|it| (it % count, it * it * 7 / 3 % count, 1)).collect();
            let ranks = of(count, &arcs);
            assert!(arcs.iter().all(|&(from, to, _)| from == to || ranks[from] != ranks[to]), "{count}");
        }
    }
}
