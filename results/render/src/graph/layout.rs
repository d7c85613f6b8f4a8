//! Lays a flow graph out from top to bottom. Code order already says which edges go back, and no block is
//! drawn above one that leads forward to it.

use super::layers::{self, Cell};

/// The room between two layers, in which edges bend.
const BEND: f32 = 24.0;
/// The room beside a node for an edge to itself.
const LOOP_WIDTH: f32 = 28.0;
const PORT_GAP: f32 = 16.0;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Size {
    pub width: f32,
    pub height: f32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Point {
    pub x: f32,
    pub y: f32,
}

pub(crate) struct Wire {
    pub from: usize,
    pub to: usize,
    pub label: Size,
}

pub(crate) struct Route {
    /// From the edge's source to its target. It is vertical at each, unless it leads from a node to itself.
    pub points: Vec<Point>,
    /// The top left corner.
    pub label: Point,
}

pub(crate) struct Layout {
    pub size: Size,
    /// The top left corners.
    pub nodes: Vec<Point>,
    pub routes: Vec<Route>,
}

/// Nodes are in the even layers. An edge has a cell in each layer that it crosses, and its label in one.
struct Grid {
    cells: Vec<Cell>,
    heights: Vec<f32>,
    tops: Vec<f32>,
}

impl Layout {
    pub fn of(nodes: &[Size], wires: &[Wire]) -> Self {
        Self::in_ranks(nodes, wires, &ranks_in_code_order(nodes.len(), wires))
    }

    /// Of the two ends of a wire, the earlier node must have the lower rank.
    pub fn in_ranks(nodes: &[Size], wires: &[Wire], ranks: &[usize]) -> Self {
        let mut grid = Grid::of(nodes, ranks);
        // Edges that go back come first, which keeps them to the left of their loops.
        let mut chains = vec![Vec::new(); wires.len()];
        for goes_back in [true, false] {
            for (wire, chain) in
                wires.iter().zip(&mut chains).filter(|(it, _)| (it.to < it.from) == goes_back)
            {
                *chain = grid.add(wire);
            }
        }
        layers::arrange(&mut grid.cells, &chains);
        grid.stack();
        let corner = |cell: &Cell| Point { x: cell.x - cell.width / 2.0, y: grid.tops[cell.layer] };
        let corners: Vec<_> = grid.cells[..nodes.len()].iter().map(corner).collect();
        let routes = wires.iter().zip(&chains).map(|(wire, chain)| {
            if wire.from == wire.to {
                round_trip(corners[wire.from], nodes[wire.from])
            } else {
                grid.route(wire, chain, nodes)
            }
        });
        let width = grid.cells.iter().map(|cell| cell.x + cell.width / 2.0).fold(0.0, f32::max);
        let height = grid.tops.last().zip(grid.heights.last()).map_or(0.0, |(top, height)| top + height);
        Self { size: Size { width, height }, routes: routes.collect(), nodes: corners }
    }
}

/// A node that no earlier one leads to goes below the one before it.
fn ranks_in_code_order(count: usize, wires: &[Wire]) -> Vec<usize> {
    let mut sources = vec![Vec::new(); count];
    let mut ranks = Vec::<usize>::new();
    for wire in wires.iter() {
        sources[wire.from.max(wire.to)].push(wire.from.min(wire.to));
    }
    for sources in sources {
        let above = sources.iter().filter_map(|&source| ranks.get(source)).max().or(ranks.last());
        ranks.push(above.map_or(0, |rank| rank + 1));
    }
    ranks
}

impl Grid {
    fn of(nodes: &[Size], ranks: &[usize]) -> Self {
        let mut grid = Self { cells: Vec::new(), heights: Vec::new(), tops: Vec::new() };
        for (size, rank) in nodes.iter().zip(ranks) {
            let layer = 2 * rank;
            grid.heights.resize(grid.heights.len().max(layer + 1), 0.0);
            grid.heights[layer] = grid.heights[layer].max(size.height);
            grid.cells.push(Cell { layer, width: size.width, weight: 1.0, ..Cell::default() });
        }
        grid
    }

    /// The cells of an edge between its nodes, from the top down.
    fn add(&mut self, wire: &Wire) -> Vec<usize> {
        let top = wire.from.min(wire.to);
        let bottom = wire.from.max(wire.to);
        let mut chain = Vec::new();
        let mut above = top;
        let layers = self.cells[top].layer + 1..self.cells[bottom].layer;
        let labelled = match wire.from.cmp(&wire.to) {
            std::cmp::Ordering::Equal => {
                self.cells[top].width += LOOP_WIDTH + wire.label.width;
                self.cells[top].layer
            }
            std::cmp::Ordering::Less => layers.start,
            std::cmp::Ordering::Greater => layers.end - 1,
        };
        self.heights[labelled] = self.heights[labelled].max(wire.label.height);
        for layer in layers {
            let width = if layer == labelled { wire.label.width } else { 0.0 };
            chain.push(self.cells.len());
            self.cells.push(Cell { layer, width, weight: 2.0, ..Cell::default() });
        }
        for &cell in chain.iter().chain((top != bottom).then_some(&bottom)) {
            self.cells[above].below.push(cell);
            self.cells[cell].above.push(std::mem::replace(&mut above, cell));
        }
        chain
    }

    fn stack(&mut self) {
        let mut top = 0.0;
        for height in &self.heights {
            self.tops.push(top);
            top += height + BEND;
        }
    }

    fn route(&self, wire: &Wire, chain: &[usize], nodes: &[Size]) -> Route {
        let top = wire.from.min(wire.to);
        let bottom = wire.from.max(wire.to);
        let first = chain[0];
        let last = chain[chain.len() - 1];
        let upper = &self.cells[top];
        let lower = &self.cells[bottom];
        let start = Point { x: self.port(upper, nodes[top], &upper.below, first), y: self.tops[upper.layer] };
        let mut points = [nodes[top].height, self.heights[upper.layer]]
            .map(|it| Point { y: start.y + it, ..start })
            .to_vec();
        for cell in chain.iter().map(|&cell| &self.cells[cell]) {
            let y = self.tops[cell.layer];
            let height = self.heights[cell.layer];
            points.extend([y, y + height].map(|y| Point { x: cell.x, y }));
        }
        points.push(Point {
            x: self.port(lower, nodes[bottom], &lower.above, last),
            y: self.tops[lower.layer],
        });
        points.dedup();
        if wire.to < wire.from {
            points.reverse();
        }
        let labelled = &self.cells[if wire.to < wire.from { last } else { first }];
        let y = self.tops[labelled.layer] + (self.heights[labelled.layer] - wire.label.height) / 2.0;
        Route { points, label: Point { x: labelled.x - wire.label.width / 2.0, y } }
    }

    /// Where the edge through `cell` meets a node: as straight as it can, in the order of its `neighbours`.
    fn port(&self, node: &Cell, size: Size, neighbours: &[usize], cell: usize) -> f32 {
        let x = self.cells[cell].x;
        let to_left = neighbours.iter().filter(|&&other| self.cells[other].x < x).count() as f32;
        let left = node.x - node.width / 2.0;
        let count = neighbours.len() as f32;
        let gap = PORT_GAP.min(size.width / (count + 1.0));
        x.max(left + gap * (to_left + 1.0)).min(left + size.width - gap * (count - to_left))
    }
}

fn round_trip(corner: Point, size: Size) -> Route {
    let x = corner.x + size.width;
    let points = [0.75, 0.25].map(|share| Point { x, y: corner.y + size.height * share }).to_vec();
    Route { points, label: Point { x: x + LOOP_WIDTH, y: corner.y } }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_boxes_overlap_and_forward_edges_go_down() {
        for count in 2..40 {
            let size = |seed: usize| Size {
                width: (30 + seed * 37 % 150) as f32,
                height: (20 + seed % 3 * 15) as f32,
            };
            let nodes: Vec<_> = (0..count).map(size).collect();
            let ends =
                (0..count).flat_map(|from| [(from, (from + 1) % count), (from, from * from * 7 % count)]);
            let wires: Vec<_> = ends.map(|(from, to)| Wire { from, to, label: size(from + to) }).collect();
            let layout = Layout::of(&nodes, &wires);
            let labels = layout.routes.iter().zip(&wires).map(|(route, wire)| (route.label, wire.label));
            let boxes: Vec<_> =
                layout.nodes.iter().copied().zip(nodes.iter().copied()).chain(labels).collect();
            for (index, (one, size)) in boxes.iter().enumerate() {
                assert!(one.x > -0.1 && one.x + size.width < layout.size.width + 0.1);
                let meets = |(other, its): &(Point, Size)| {
                    (one.x + 0.1 < other.x + its.width && other.x + 0.1 < one.x + size.width)
                        && (one.y < other.y + its.height && other.y < one.y + size.height)
                };
                assert!(!boxes[..index].iter().any(meets), "box {index} among {count} nodes");
            }
            assert!(
                wires.iter().all(|it| it.from >= it.to || layout.nodes[it.from].y < layout.nodes[it.to].y)
            );
        }
    }
}
