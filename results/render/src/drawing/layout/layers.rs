//! Puts cells that are already in layers into an order and a place.
//!
//! Both are found in sweeps, down and up through the layers, that move each cell towards the *barycentre* of its
//! neighbours: their weighted mean. The first sweeps may change the order within a layer. The later ones keep it.

const ORDERING_SWEEPS: usize = 3;
const PLACING_SWEEPS: usize = 12;
const STRAIGHTENING_SWEEPS: usize = 4;
/// The least room between two cells of a layer.
const GAP: f32 = 22.0;

/// A node, or the part of an edge that crosses one layer.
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

impl Cell {
    pub fn left(&self) -> f32 {
        self.x - self.width / 2.0
    }
}

/// The neighbours that a cell is moved towards.
#[derive(Clone, Copy)]
enum Towards {
    Above,
    Below,
    Both,
}

/// Sets the `x` of each cell, so that the leftmost starts at 0. `edges` has the cells of each edge.
pub(super) fn arrange(cells: &mut [Cell], edges: &[Vec<usize>]) {
    let layers = order(cells);
    for cell in cells.iter_mut() {
        cell.x = 0.0;
    }
    for sweep in 0..PLACING_SWEEPS {
        let (layer_numbers, behind) = sweep_over(layers.len(), sweep);
        let towards = if sweep < PLACING_SWEEPS / 2 { behind } else { Towards::Both };
        for layer in layer_numbers.into_iter().map(|number| &layers[number]) {
            let wanted = layer.iter().map(|&cell| barycentre(cells, cell, towards)).collect();
            place(cells, layer, wanted);
        }
    }
    straighten(cells, &layers, edges);
    let left = cells.iter().map(Cell::left).fold(f32::INFINITY, f32::min);
    for cell in cells {
        cell.x -= left;
    }
}

/// The cells of each layer from left to right, in an order with few crossings.
fn order(cells: &mut [Cell]) -> Vec<Vec<usize>> {
    let mut layers = depth_first_order(cells);
    for layer in &layers {
        spread_evenly(cells, layer);
    }
    for sweep in 0..ORDERING_SWEEPS {
        let (layer_numbers, behind) = sweep_over(layers.len(), sweep);
        for number in layer_numbers {
            let key = |&cell: &usize| barycentre(cells, cell, behind);
            layers[number].sort_by(|one, other| key(one).total_cmp(&key(other)));
            spread_evenly(cells, &layers[number]);
        }
    }
    layers
}

/// The order to start from. It has no crossings if the graph is a tree.
fn depth_first_order(cells: &[Cell]) -> Vec<Vec<usize>> {
    let mut layers = vec![Vec::new(); cells.iter().map(|cell| cell.layer + 1).max().unwrap_or(0)];
    let mut seen = vec![false; cells.len()];
    let mut unvisited: Vec<_> = (0..cells.len()).rev().collect();
    while let Some(cell) = unvisited.pop() {
        if !seen[cell] {
            seen[cell] = true;
            layers[cells[cell].layer].push(cell);
            unvisited.extend(cells[cell].below.iter().rev());
        }
    }
    layers
}

/// The layers in the order of a sweep, and the side that it comes from. Even sweeps go down, and odd ones up.
fn sweep_over(layers: usize, sweep: usize) -> (Vec<usize>, Towards) {
    if sweep.is_multiple_of(2) {
        ((0..layers).collect(), Towards::Above)
    } else {
        ((0..layers).rev().collect(), Towards::Below)
    }
}

/// While the order is sought, `x` is a cell's position in its layer, from 0 to 1.
fn spread_evenly(cells: &mut [Cell], layer: &[usize]) {
    for (position, &cell) in layer.iter().enumerate() {
        cells[cell].x = (position as f32 + 0.5) / layer.len() as f32;
    }
}

/// Where a cell's neighbours are on the whole, or where it is if it has none.
fn barycentre(cells: &[Cell], cell: usize, towards: Towards) -> f32 {
    let cell = &cells[cell];
    let sides: &[&[usize]] = match towards {
        Towards::Above => &[&cell.above],
        Towards::Below => &[&cell.below],
        Towards::Both => &[&cell.above, &cell.below],
    };
    let mut sum = 0.0;
    let mut weight = 0.0;
    for &neighbour in sides.iter().copied().flatten() {
        sum += cells[neighbour].x * cells[neighbour].weight;
        weight += cells[neighbour].weight;
    }
    if weight > 0.0 { sum / weight } else { cell.x }
}

/// Moves the cells of a layer as near to where they are wanted as they can be without touching, by pooling adjacent
/// violators: the cells start packed to the left, and neighbours whose shifts would make them touch move as one.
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

/// The cells next to one in its layer.
#[derive(Clone, Copy, Default)]
struct Beside {
    left: Option<usize>,
    right: Option<usize>,
}

/// Gives each edge as few bends as the room beside its cells allows.
fn straighten(cells: &mut [Cell], layers: &[Vec<usize>], edges: &[Vec<usize>]) {
    let mut beside = vec![Beside::default(); cells.len()];
    for pair in layers.iter().flat_map(|layer| layer.windows(2)) {
        beside[pair[0]].right = Some(pair[1]);
        beside[pair[1]].left = Some(pair[0]);
    }
    for _ in 0..STRAIGHTENING_SWEEPS {
        for edge in edges {
            let mut rest = edge.as_slice();
            while !rest.is_empty() {
                let aligned = align_first_cells(cells, &beside, rest);
                rest = &rest[aligned..];
            }
        }
    }
}

/// Puts as many of the first cells of an edge on one vertical as there is room for, and tells how many that is.
fn align_first_cells(cells: &mut [Cell], beside: &[Beside], edge: &[usize]) -> usize {
    let mut least = f32::NEG_INFINITY;
    let mut most = f32::INFINITY;
    let mut count = 0;
    for &cell in edge {
        let distance = |other: usize| (cells[other].width + cells[cell].width) / 2.0 + GAP;
        let left = beside[cell].left.map_or(least, |other| least.max(cells[other].x + distance(other)));
        let right = beside[cell].right.map_or(most, |other| most.min(cells[other].x - distance(other)));
        if count > 0 && left > right {
            break;
        }
        least = left;
        most = right;
        count += 1;
    }
    let x = cells[edge[0]].x.max(least).min(most);
    for &cell in &edge[..count] {
        cells[cell].x = x;
    }
    count
}
