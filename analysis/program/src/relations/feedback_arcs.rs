//! Orders the nodes of a graph so that the arcs that point to a later node weigh little.
//!
//! That is the feedback arc set problem, which is NP-hard. A small graph is solved exactly.

const MAX_EXACT_NODES: usize = 16;
const SEARCH_ROUNDS: usize = 40;

/// From, to and weight. There is no loop, and no second arc with the same ends.
pub type Arc = (usize, usize, i64);

/// An order of the nodes `0..nodes`. An arc is *broken* if it points to a later node.
pub fn order(nodes: usize, arcs: &[Arc]) -> Vec<usize> {
    if nodes <= MAX_EXACT_NODES { exact(nodes, arcs) } else { searched(nodes, arcs) }
}

/// The cheapest order of a set of nodes that come before all the others.
#[derive(Clone, Copy, Default)]
struct Prefix {
    cost: i64,
    last: usize,
}

/// Dynamic programming over the subsets of the nodes, each of which is a bit mask.
fn exact(nodes: usize, arcs: &[Arc]) -> Vec<usize> {
    let mut outgoing = vec![Vec::new(); nodes];
    for &(from, to, weight) in arcs {
        outgoing[from].push((to, weight));
    }
    let contains = |set: usize, node: usize| set & (1 << node) != 0;
    let without = |set: usize, node: usize| set & !(1 << node);

    let mut best = vec![Prefix::default(); 1 << nodes];
    for set in 1..best.len() {
        let ending_with = |last: usize| {
            let broken = outgoing[last].iter().filter(|&&(to, _)| !contains(set, to));
            Prefix {
                cost: best[without(set, last)].cost + broken.map(|(_, weight)| weight).sum::<i64>(),
                last,
            }
        };
        let choices = (0..nodes).rev().filter(|&node| contains(set, node)).map(ending_with);
        best[set] = choices.min_by_key(|prefix| prefix.cost).expect("the set is not empty");
    }

    let mut order = Vec::new();
    let mut set = best.len() - 1;
    while set != 0 {
        order.push(best[set].last);
        set = without(set, best[set].last);
    }
    order.reverse();
    order
}

#[derive(Clone, Copy)]
struct Neighbour {
    node: usize,
    /// What it costs to move from before this neighbour to behind it. It is negative for an arc to the neighbour.
    passing_cost: i64,
}

/// A greedy start, and then each node in turn moves to its best position. Moves that gain nothing are made too, to the
/// first and to the last such position by turns, since they open the way for others.
fn searched(nodes: usize, arcs: &[Arc]) -> Vec<usize> {
    let mut neighbours = vec![Vec::new(); nodes];
    for &(from, to, weight) in arcs {
        neighbours[from].push(Neighbour { node: to, passing_cost: -weight });
        neighbours[to].push(Neighbour { node: from, passing_cost: weight });
    }
    let mut order = greedy(&neighbours);
    // What the moving node pays to pass each other node. It is all zeros between moves.
    let mut passing_costs = vec![0; nodes];
    for round in 0..SEARCH_ROUNDS {
        for (node, neighbours) in neighbours.iter().enumerate() {
            order.retain(|&other| other != node);
            for neighbour in neighbours {
                passing_costs[neighbour.node] += neighbour.passing_cost;
            }
            let prefers_last = (round + node).is_multiple_of(2);
            let mut cost = 0;
            let mut best_cost = 0;
            let mut best_position = 0;
            for (position, &other) in order.iter().enumerate() {
                cost += std::mem::take(&mut passing_costs[other]);
                if cost < best_cost || (cost == best_cost && prefers_last) {
                    best_cost = cost;
                    best_position = position + 1;
                }
            }
            order.insert(best_position, node);
        }
    }
    order
}

/// How bad it is to place a node next. The fields are compared in this order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    heaviest_broken_arc: i64,
    /// How many more arcs lead from it to nodes that are not placed than from those to it.
    excess_outgoing_arcs: i64,
}

fn greedy(neighbours: &[Vec<Neighbour>]) -> Vec<usize> {
    let nodes = neighbours.len();
    let rank_of = |node: usize, is_placed: &[bool]| {
        let mut rank = Rank::default();
        for neighbour in neighbours[node].iter().filter(|neighbour| !is_placed[neighbour.node]) {
            rank.heaviest_broken_arc = rank.heaviest_broken_arc.max(-neighbour.passing_cost);
            rank.excess_outgoing_arcs -= neighbour.passing_cost.signum();
        }
        rank
    };
    let mut order = Vec::new();
    let mut is_placed = vec![false; nodes];
    let mut ranks: Vec<_> = (0..nodes).map(|node| rank_of(node, &is_placed)).collect();
    while let Some(next) = (0..nodes).filter(|&node| !is_placed[node]).min_by_key(|&node| ranks[node]) {
        is_placed[next] = true;
        order.push(next);
        for neighbour in neighbours[next].iter().filter(|neighbour| !is_placed[neighbour.node]) {
            ranks[neighbour.node] = rank_of(neighbour.node, &is_placed);
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cost(order: &[usize], arcs: &[Arc]) -> i64 {
        let position = |node| order.iter().position(|&other| other == node).unwrap();
        arcs.iter().filter(|&&(from, to, _)| position(from) < position(to)).map(|(.., weight)| weight).sum()
    }

    fn random_arcs(nodes: usize, seed: u64) -> Vec<Arc> {
        let mut random = fastrand::Rng::with_seed(seed);
        let all = (0..nodes).flat_map(|from| (0..nodes).map(move |to| (from, to, 1)));
        all.filter(|(from, to, _)| from != to && random.u8(..10) < 3).collect()
    }

    fn permutations(nodes: usize) -> Vec<Vec<usize>> {
        let Some(last) = nodes.checked_sub(1) else { return vec![Vec::new()] };
        let mut all = Vec::new();
        for shorter in permutations(last) {
            for position in 0..nodes {
                let mut order = shorter.clone();
                order.insert(position, last);
                all.push(order);
            }
        }
        all
    }

    #[test]
    fn a_small_graph_gets_the_best_of_all_orders() {
        for seed in 0..30 {
            let arcs = random_arcs(6, seed);
            let best = permutations(6).iter().map(|order| cost(order, &arcs)).min().unwrap();
            assert_eq!(cost(&order(6, &arcs), &arcs), best);
        }
    }

    #[test]
    fn the_search_comes_within_a_tenth_of_the_best() {
        let graphs: Vec<_> = (0..30).map(|seed| random_arcs(12, seed)).collect();
        let best: i64 = graphs.iter().map(|arcs| cost(&exact(12, arcs), arcs)).sum();
        let found: i64 = graphs.iter().map(|arcs| cost(&searched(12, arcs), arcs)).sum();
        assert!(found * 10 <= best * 11, "{found} arcs, where {best} will do");
    }

    #[test]
    fn the_search_breaks_no_heavy_arc_that_it_can_keep() {
        for seed in 0..10 {
            let mut arcs = random_arcs(40, seed);
            for (from, to, weight) in &mut arcs {
                if from < to && to.is_multiple_of(3) {
                    *weight = 10_000;
                }
            }
            assert!(cost(&order(40, &arcs), &arcs) < 10_000);
        }
    }
}
