//! Orders the nodes of a graph so that the arcs that point to a later node weigh little.
//!
//! That is the feedback arc set problem, which is NP-hard. A small graph is solved exactly.

const MAX_EXACT: usize = 16;
const ROUNDS: usize = 40;

/// From, to and weight. There is no loop, and no second arc with the same ends.
pub type Arc = (usize, usize, i64);

pub fn order(nodes: usize, arcs: &[Arc]) -> Vec<usize> {
    if nodes <= MAX_EXACT { exact(nodes, arcs) } else { searched(nodes, arcs) }
}

/// The cheapest way to place a set of nodes first follows from those for its subsets.
fn exact(nodes: usize, arcs: &[Arc]) -> Vec<usize> {
    let mut outgoing = vec![Vec::new(); nodes];
    for &(from, to, weight) in arcs.iter() {
        outgoing[from].push((to, weight));
    }
    // The cost of each set, and its last node.
    let mut best = vec![(0, 0); 1 << nodes];
    for placed in 1..best.len() {
        let ending_with = |last: usize| {
            let broken = outgoing[last].iter().filter(|it| placed >> it.0 & 1 == 0);
            (best[placed & !(1 << last)].0 + broken.map(|it| it.1).sum::<i64>(), last)
        };
        let choices = (0..nodes).rev().filter(|node| placed >> node & 1 == 1).map(ending_with);
        best[placed] = choices.min_by_key(|it| it.0).expect("the set is not empty");
    }
    let sets = std::iter::successors(Some(best.len() - 1), |&placed| Some(placed & !(1 << best[placed].1)));
    let mut order: Vec<_> = sets.take(nodes).map(|placed| best[placed].1).collect();
    order.reverse();
    order
}

/// A greedy start, and then each node in turn moves to its best place. Moves that gain nothing are made too, to the
/// first and to the last such place by turns, since they open the way for others.
fn searched(nodes: usize, arcs: &[Arc]) -> Vec<usize> {
    // For each node, what it costs to move it from before each neighbour to behind it.
    let mut neighbours = vec![Vec::new(); nodes];
    for &(from, to, weight) in arcs {
        neighbours[from].push((to, -weight));
        neighbours[to].push((from, weight));
    }
    let mut order = greedy(nodes, &neighbours);
    let mut step = vec![0; nodes];
    for round in 0..ROUNDS {
        for (node, neighbours) in neighbours.iter().enumerate() {
            order.retain(|&other| other != node);
            for &(other, cost) in neighbours.iter() {
                step[other] += cost;
            }
            let mut cost = 0;
            let mut best = (0, 0);
            for (place, &other) in (1..).zip(&order) {
                cost += std::mem::take(&mut step[other]);
                if cost < best.0 || cost == best.0 && (round + node) % 2 == 0 {
                    best = (cost, place);
                }
            }
            order.insert(best.1, node);
        }
    }
    order
}

/// Takes next a node whose heaviest open arc is lightest, and among those the one that most others wait for.
fn greedy(nodes: usize, neighbours: &[Vec<(usize, i64)>]) -> Vec<usize> {
    let mut order = Vec::new();
    let mut is_open = vec![true; nodes];
    let rank = |node: usize, is_open: &[bool]| {
        let open = || neighbours[node].iter().filter(|it| is_open[it.0]).map(|it| it.1);
        (open().map(|cost| -cost).max().unwrap_or(0).max(0), -open().map(i64::signum).sum::<i64>())
    };
    let mut ranks: Vec<_> = (0..nodes).map(|node| rank(node, &is_open)).collect();
    while let Some(next) = (0..nodes).filter(|&node| is_open[node]).min_by_key(|&node| ranks[node]) {
        is_open[next] = false;
        order.push(next);
        for &(other, _) in neighbours[next].iter().filter(|it| is_open[it.0]) {
            ranks[other] = rank(other, &is_open);
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cost(order: &[usize], arcs: &[Arc]) -> i64 {
        let place = |node| order.iter().position(|&it| it == node).unwrap();
        arcs.iter().filter(|arc| place(arc.0) < place(arc.1)).map(|arc| arc.2).sum()
    }

    fn random_arcs(nodes: usize, seed: u64) -> Vec<Arc> {
        let mut random = fastrand::Rng::with_seed(seed);
        let pairs = (0..nodes).flat_map(|from| (0..nodes).map(move |to| (from, to, 1)));
        pairs.filter(|arc| arc.0 != arc.1 && random.u8(..10) < 3).collect()
    }

    fn permutations(nodes: usize) -> Vec<Vec<usize>> {
        (0..nodes).fold(vec![vec![]], |orders: Vec<Vec<usize>>, node| {
            orders
                .iter()
                .flat_map(|it| (0..=node).map(|at| [&it[..at], &[node], &it[at..]].concat()))
                .collect()
        })
    }

    #[test]
    fn a_small_graph_gets_the_best_of_all_orders() {
        for seed in 0..30 {
            let arcs = random_arcs(6, seed);
            assert_eq!(
                Some(cost(&order(6, &arcs), &arcs)),
                permutations(6).iter().map(|it| cost(it, &arcs)).min()
            );
        }
    }

    #[test]
    fn the_search_comes_within_a_tenth_of_the_best() {
        let graphs: Vec<_> = (0..30).map(|seed| random_arcs(12, seed)).collect();
        let [best, found] =
            [exact, searched].map(|solve| graphs.iter().map(|it| cost(&solve(12, it), it)).sum::<i64>());
        assert!(found * 10 <= best * 11, "{found} arcs, where {best} will do");
    }

    #[test]
    fn the_search_breaks_no_heavy_arc_that_it_can_keep() {
        for seed in 0..10 {
            let mut arcs = random_arcs(40, seed);
            for arc in arcs.iter_mut().filter(|arc| arc.0 < arc.1 && arc.1 % 3 == 0) {
                arc.2 = 10_000;
            }
            assert!(cost(&order(40, &arcs), &arcs) < 10_000);
        }
    }
}
