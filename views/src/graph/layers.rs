//! Puts boxes that are already in layers into an order and a place, after Sugiyama's method.

const ORDERING_SWEEPS: usize = 3;
const PLACING_SWEEPS: usize = 12;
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

/// Sets the `x` of each cell, so that the leftmost starts at 0.
pub(super) fn arrange(cells: &mut [Cell]) {
    let mut layers = first_order(cells);
    layers.iter().for_each(|layer| number(cells, layer));
    for sweep in 0..ORDERING_SWEEPS {
        for_each_layer(&mut layers, sweep, |layer, down| {
            let key = |&cell: &usize| mean(cells, cell, down, !down);
            layer.sort_by(|one, other| key(one).total_cmp(&key(other)));
            number(cells, layer);
        });
    }
    cells.iter_mut().for_each(|cell| cell.x = 0.0);
    for sweep in 0..PLACING_SWEEPS {
        let is_late = sweep >= PLACING_SWEEPS / 2;
        for_each_layer(&mut layers, sweep, |layer, down| {
            let wanted =
                layer.iter().map(|&cell| mean(cells, cell, down || is_late, !down || is_late)).collect();
            place(cells, layer, wanted);
        });
    }
    let left = cells.iter().map(|cell| cell.x - cell.width / 2.0).fold(f32::INFINITY, f32::min);
    cells.iter_mut().for_each(|cell| cell.x -= left);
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
        layers.iter_mut().for_each(|layer| visit(layer, true));
    } else {
        layers.iter_mut().rev().for_each(|layer| visit(layer, false));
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
    let (mut pools, mut right) = (Vec::<Pool>::new(), 0.0);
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
    layer.iter().zip(shifts).for_each(|(&cell, shift)| cells[cell].x += shift);
}
