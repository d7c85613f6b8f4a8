//! Puts boxes that are already in layers into an order and a place, after Sugiyama's method.

const ORDERING_SWEEPS: usize = 3;
const PLACING_SWEEPS: usize = 12;
const STRAIGHTENING_SWEEPS: usize = 4;
const GAP: f32 = 22.0;

#[derive(Default)]
pub(super) struct Cell {
    pub layer: usize,
    pub width: f32,
    /// The middle, once it is placed.
    pub x: f32,
    /// How hard it pulls its neighbours into line.
    pub weight: f32,
    pub above: Vec<usize>,
    /// Cells that nothing else tells apart keep this order.
    pub below: Vec<usize>,
}

/// Sets the `x` of each cell, so that the leftmost starts at 0. Each of `chains` is the cells of one edge.
pub(super) fn arrange(cells: &mut [Cell], chains: &[Vec<usize>]) {
    let mut layers = first_order(cells);
    for layer in layers.iter() {
        number(cells, layer);
    }
    for sweep in 0..ORDERING_SWEEPS {
        for_each_layer(&mut layers, sweep, |layer, down| {
            let key = |&cell: &usize| mean(cells, cell, down, !down);
            layer.sort_by(|one, other| key(one).total_cmp(&key(other)));
            number(cells, layer);
        });
    }
    for cell in cells.iter_mut() {
        cell.x = 0.0;
    }
    for sweep in 0..PLACING_SWEEPS {
        let is_late = sweep >= PLACING_SWEEPS / 2;
        for_each_layer(&mut layers, sweep, |layer, down| {
            let wanted =
                layer.iter().map(|&cell| mean(cells, cell, down || is_late, !down || is_late)).collect();
            place(cells, layer, wanted);
        });
    }
    straighten(cells, &layers, chains);
    let left = cells.iter().map(|cell| cell.x - cell.width / 2.0).fold(f32::INFINITY, f32::min);
    for cell in cells.iter_mut() {
        cell.x -= left;
    }
}

/// Depth first, which has no crossings for a tree.
fn first_order(cells: &[Cell]) -> Vec<Vec<usize>> {
    let mut layers = vec![Vec::new(); cells.iter().map(|cell| cell.layer + 1).max().unwrap_or(0)];
    let mut seen = vec![false; cells.len()];
    let mut unvisited: Vec<_> = (0..cells.len()).rev().collect();
    while let Some(cell) = unvisited.pop() {
        if !std::mem::replace(&mut seen[cell], true) {
            layers[cells[cell].layer].push(cell);
            unvisited.extend(cells[cell].below.iter().rev());
        }
    }
    layers
}

/// Even sweeps go down, and odd ones up.
fn for_each_layer(layers: &mut [Vec<usize>], sweep: usize, mut visit: impl FnMut(&mut Vec<usize>, bool)) {
    if sweep.is_multiple_of(2) {
        for layer in layers.iter_mut() {
            visit(layer, true);
        }
    } else {
        for layer in layers.iter_mut().rev() {
            visit(layer, false);
        }
    }
}

/// While the order is sought, `x` is a cell's position in its layer, from 0 to 1.
fn number(cells: &mut [Cell], layer: &[usize]) {
    for (position, &cell) in layer.iter().enumerate() {
        cells[cell].x = (position as f32 + 0.5) / layer.len() as f32;
    }
}

/// Where its neighbours on the chosen sides are, or where it is if it has none.
fn mean(cells: &[Cell], cell: usize, above: bool, below: bool) -> f32 {
    let cell = &cells[cell];
    let neighbours = cell.above.iter().filter(|_| above).chain(cell.below.iter().filter(|_| below));
    let (sum, weight) = neighbours
        .map(|&other| &cells[other])
        .fold((0.0, 0.0), |(sum, weight), other| (sum + other.x * other.weight, weight + other.weight));
    if weight > 0.0 { sum / weight } else { cell.x }
}

/// Moves the cells of a layer as near to where they are wanted as they can be without touching. Neighbours
/// that would touch are pooled and move as one.
fn place(cells: &mut [Cell], layer: &[usize], wanted: Vec<f32>) {
    struct Pool {
        count: usize,
        weight: f32,
        shift: f32,
    }
    let mut pools = Vec::<Pool>::new();
    let mut right = 0.0;
    for (&cell, wanted) in layer.iter().zip(wanted) {
        let cell = &mut cells[cell];
        cell.x = right + cell.width / 2.0;
        right += cell.width + GAP;
        let mut pool = Pool { count: 1, weight: cell.weight, shift: wanted - cell.x };
        while let Some(left) = pools.pop_if(|left| left.shift > pool.shift) {
            let weight = left.weight + pool.weight;
            let shift = (left.shift * left.weight + pool.shift * pool.weight) / weight;
            pool = Pool { count: left.count + pool.count, weight, shift };
        }
        pools.push(pool);
    }
    let shifts = pools.iter().flat_map(|pool| std::iter::repeat_n(pool.shift, pool.count));
    for (&cell, shift) in layer.iter().zip(shifts) {
        cells[cell].x += shift;
    }
}

/// Gives each edge as few bends as the room beside its cells allows.
fn straighten(cells: &mut [Cell], layers: &[Vec<usize>], chains: &[Vec<usize>]) {
    let mut neighbours = vec![(None, None); cells.len()];
    for pair in layers.iter().flat_map(|layer| layer.windows(2)) {
        (neighbours[pair[0]].1, neighbours[pair[1]].0) = (Some(pair[1]), Some(pair[0]));
    }
    for chain in std::iter::repeat_n(chains, STRAIGHTENING_SWEEPS).flatten() {
        let mut rest = chain.as_slice();
        while let Some(&first) = rest.first() {
            let mut least = f32::NEG_INFINITY;
            let mut most = f32::INFINITY;
            let mut count = 0;
            for &cell in rest {
                let distance = |other: usize| (cells[other].width + cells[cell].width) / 2.0 + GAP;
                let (left, right) = neighbours[cell];
                let left = left.map_or(least, |it| least.max(cells[it].x + distance(it)));
                let right = right.map_or(most, |it| most.min(cells[it].x - distance(it)));
                if count > 0 && left > right {
                    break;
                }
                least = left;
                most = right;
                count = count + 1;
            }
            let x = cells[first].x.max(least).min(most);
            for &cell in rest[..count].iter() {
                cells[cell].x = x;
            }
            rest = &rest[count..];
        }
    }
}
