//! Lays a graph out in layers from top to bottom, by Sugiyama's method.
//!
//! 1. Each node has a *rank*. The order of the nodes already says which edges go back, so no cycles need be broken.
//! 2. The nodes of rank `r` are the *cells* of layer `2r`. An edge gets a cell of its own in each layer that it crosses,
//!    so that it passes between the nodes. One of those is as large as its label; the odd layers are there for that.
//! 3. `layers` orders the cells of each layer so that few edges cross, and places them so that few edges bend.
//! 4. The layers are stacked, and each edge is led through its cells.

mod layers;

use std::cmp::Ordering;

use layers::Cell;

/// The room between two layers, in which edges bend.
const BEND: f32 = 24.0;
/// The room beside a node for an edge to itself.
const LOOP_WIDTH: f32 = 28.0;
/// The distance between two edges where they meet a node, if it is wide enough.
const PORT_GAP: f32 = 16.0;
/// A long edge pulls harder than a node, so that it stays straight.
const NODE_WEIGHT: f32 = 1.0;
const EDGE_WEIGHT: f32 = 2.0;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Size {
    pub width: f32,
    pub height: f32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Point {
    pub x: f32,
    pub y: f32,
}

pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    pub label: Size,
}

pub(super) struct Layout {
    pub size: Size,
    /// The top left corner of each node.
    pub nodes: Vec<Point>,
    pub edges: Vec<EdgePlacement>,
}

pub(super) struct EdgePlacement {
    /// From the edge's start to its tip. It is vertical at each, unless it leads from a node to itself.
    pub points: Vec<Point>,
    /// The top left corner of its label.
    pub label: Point,
}

/// The cells in their layers. The first cells are the nodes.
struct Grid {
    cells: Vec<Cell>,
    /// The height of each layer.
    heights: Vec<f32>,
    /// Where each layer starts, once they are stacked.
    tops: Vec<f32>,
}

impl Point {
    pub fn rounded(self) -> Self {
        Self { x: self.x.round(), y: self.y.round() }
    }
}

impl Edge {
    fn upper(&self) -> usize {
        self.from.min(self.to)
    }

    fn lower(&self) -> usize {
        self.from.max(self.to)
    }

    fn goes_back(&self) -> bool {
        self.to < self.from
    }
}

/// Ranks each node below the earlier ones that it has an edge with, or else below the one before it.
pub(super) fn flow_ranks(nodes: usize, edges: &[Edge]) -> Vec<usize> {
    ranks_below_neighbours(nodes, edges, |earlier| earlier.last().map_or(0, |rank| rank + 1))
}

/// Ranks each node below the earlier ones that it has an edge with, or else at the top.
pub(super) fn compact_ranks(nodes: usize, edges: &[Edge]) -> Vec<usize> {
    ranks_below_neighbours(nodes, edges, |_| 0)
}

/// `otherwise` gets the ranks so far, and ranks a node that has no edge with an earlier one.
fn ranks_below_neighbours(nodes: usize, edges: &[Edge], otherwise: fn(&[usize]) -> usize) -> Vec<usize> {
    let mut earlier_neighbours = vec![Vec::new(); nodes];
    for edge in edges.iter().filter(|edge| edge.from != edge.to) {
        earlier_neighbours[edge.lower()].push(edge.upper());
    }
    let mut ranks = Vec::new();
    for neighbours in earlier_neighbours {
        let below_all = neighbours.iter().map(|&neighbour| ranks[neighbour] + 1).max();
        ranks.push(below_all.unwrap_or_else(|| otherwise(&ranks)));
    }
    ranks
}

impl Layout {
    /// Of the two ends of an edge, the earlier node must have the lower rank.
    pub fn of(nodes: &[Size], edges: &[Edge], ranks: &[usize]) -> Self {
        let mut grid = Grid::of(nodes, ranks);
        // Edges that go back come first, which keeps them to the left of their loops.
        let mut order: Vec<_> = (0..edges.len()).collect();
        order.sort_by_key(|&index| !edges[index].goes_back());
        let mut cells_of_edges = vec![Vec::new(); edges.len()];
        for index in order {
            cells_of_edges[index] = grid.add_edge(&edges[index]);
        }
        layers::arrange(&mut grid.cells, &cells_of_edges);
        grid.stack_layers();

        let corner = |cell: &Cell| Point { x: cell.left(), y: grid.tops[cell.layer] };
        let corners: Vec<_> = grid.cells[..nodes.len()].iter().map(corner).collect();
        let placements = edges.iter().zip(&cells_of_edges).map(|(edge, cells)| {
            if edge.from == edge.to {
                place_loop(corners[edge.from], nodes[edge.from])
            } else {
                grid.place_edge(edge, cells, nodes)
            }
        });
        Self { size: grid.size(), edges: placements.collect(), nodes: corners }
    }
}

impl Grid {
    fn of(nodes: &[Size], ranks: &[usize]) -> Self {
        let mut grid = Self { cells: Vec::new(), heights: Vec::new(), tops: Vec::new() };
        for (size, rank) in nodes.iter().zip(ranks) {
            let layer = 2 * rank;
            grid.heights.resize(grid.heights.len().max(layer + 1), 0.0);
            grid.heights[layer] = grid.heights[layer].max(size.height);
            grid.cells.push(Cell { layer, width: size.width, weight: NODE_WEIGHT, ..Cell::default() });
        }
        grid
    }

    /// Makes room for an edge and its label, and gives its cells from the top down.
    fn add_edge(&mut self, edge: &Edge) -> Vec<usize> {
        let crossed = self.cells[edge.upper()].layer + 1..self.cells[edge.lower()].layer;
        // A label stands next to the node that its edge leaves.
        let layer_of_label = match edge.from.cmp(&edge.to) {
            Ordering::Equal => self.cells[edge.from].layer,
            Ordering::Less => crossed.start,
            Ordering::Greater => crossed.end - 1,
        };
        self.heights[layer_of_label] = self.heights[layer_of_label].max(edge.label.height);
        if edge.from == edge.to {
            self.cells[edge.from].width += LOOP_WIDTH + edge.label.width;
            return Vec::new();
        }
        let mut added = Vec::new();
        for layer in crossed {
            let width = if layer == layer_of_label { edge.label.width } else { 0.0 };
            added.push(self.cells.len());
            self.cells.push(Cell { layer, width, weight: EDGE_WEIGHT, ..Cell::default() });
        }
        let mut above = edge.upper();
        for &cell in added.iter().chain([&edge.lower()]) {
            self.cells[above].below.push(cell);
            self.cells[cell].above.push(above);
            above = cell;
        }
        added
    }

    fn stack_layers(&mut self) {
        let mut top = 0.0;
        for height in &self.heights {
            self.tops.push(top);
            top += height + BEND;
        }
    }

    fn size(&self) -> Size {
        let width = self.cells.iter().map(|cell| cell.x + cell.width / 2.0).fold(0.0, f32::max);
        let height = self.tops.last().zip(self.heights.last()).map_or(0.0, |(top, height)| top + height);
        Size { width, height }
    }

    /// Leads an edge between two nodes through its cells.
    fn place_edge(&self, edge: &Edge, cells: &[usize], nodes: &[Size]) -> EdgePlacement {
        let first = cells[0];
        let last = cells[cells.len() - 1];
        let upper = &self.cells[edge.upper()];
        let lower = &self.cells[edge.lower()];

        // From the bottom of the upper node it runs straight to the bottom of that node's layer.
        let x = self.port(upper, nodes[edge.upper()], &upper.below, first);
        let top = self.tops[upper.layer];
        let mut points = vec![
            Point { x, y: top + nodes[edge.upper()].height },
            Point { x, y: top + self.heights[upper.layer] },
        ];
        for &cell in cells {
            let Cell { x, layer, .. } = self.cells[cell];
            points.push(Point { x, y: self.tops[layer] });
            points.push(Point { x, y: self.tops[layer] + self.heights[layer] });
        }
        let x = self.port(lower, nodes[edge.lower()], &lower.above, last);
        points.push(Point { x, y: self.tops[lower.layer] });
        points.dedup();
        if edge.goes_back() {
            points.reverse();
        }

        let labelled = &self.cells[if edge.goes_back() { last } else { first }];
        let y = self.tops[labelled.layer] + (self.heights[labelled.layer] - edge.label.height) / 2.0;
        EdgePlacement { points, label: Point { x: labelled.x - edge.label.width / 2.0, y } }
    }

    /// Where the edge through `cell` meets a node: as straight as it can, in the order of the node's `neighbours`.
    fn port(&self, node: &Cell, size: Size, neighbours: &[usize], cell: usize) -> f32 {
        let x = self.cells[cell].x;
        let to_left = neighbours.iter().filter(|&&other| self.cells[other].x < x).count() as f32;
        let count = neighbours.len() as f32;
        let gap = PORT_GAP.min(size.width / (count + 1.0));
        x.max(node.left() + gap * (to_left + 1.0)).min(node.left() + size.width - gap * (count - to_left))
    }
}

/// An edge from a node to itself, on the node's right.
fn place_loop(corner: Point, size: Size) -> EdgePlacement {
    let x = corner.x + size.width;
    let points = [0.75, 0.25].map(|share| Point { x, y: corner.y + size.height * share }).to_vec();
    EdgePlacement { points, label: Point { x: x + LOOP_WIDTH, y: corner.y } }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_without_an_earlier_neighbour_follows_the_flow_or_rises() {
        let edges = [(0, 1), (3, 1), (2, 2)].map(|(from, to)| Edge { from, to, label: Size::default() });
        assert_eq!(flow_ranks(4, &edges), [0, 1, 2, 2]);
        assert_eq!(compact_ranks(4, &edges), [0, 1, 0, 2]);
    }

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
            let edges: Vec<_> = ends.map(|(from, to)| Edge { from, to, label: size(from + to) }).collect();
            let layout = Layout::of(&nodes, &edges, &flow_ranks(count, &edges));
            let labels = layout.edges.iter().zip(&edges).map(|(placed, edge)| (placed.label, edge.label));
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
            for edge in edges.iter().filter(|edge| edge.from < edge.to) {
                assert!(layout.nodes[edge.from].y < layout.nodes[edge.to].y);
            }
        }
    }
}
