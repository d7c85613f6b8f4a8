//! In which order to integrate classes, and which stubs that takes.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::{ClassIndex, Diagram, Edge, Kind, feedback_arcs};

/// More than there can be of the arcs that weigh less.
const AGGREGATION_WEIGHT: i64 = 1 << 20;
const UNBREAKABLE_WEIGHT: i64 = 1 << 40;

pub struct Order<'d> {
    /// Bottom-up, each has one class. Top-down, the classes of one are integrated together.
    pub levels: Vec<Vec<ClassIndex>>,
    /// For each class that comes before one that it depends on, the strongest edge to that. In order of need.
    pub stubs: Vec<&'d Edge>,
}

type Dependences<'d> = BTreeMap<(ClassIndex, ClassIndex), &'d Edge>;

impl Diagram {
    /// Each of `classes` after those among them that it depends on. Cycles are broken at associations where that will
    /// do, else at aggregations, and never at inheritance.
    pub fn bottom_up(&self, classes: &[ClassIndex]) -> Order<'_> {
        let dependences = self.dependences(classes);
        let levels = sequence(classes, &dependences).into_iter().map(|class| vec![class]).collect();
        Order::new(levels, &dependences)
    }

    /// Each of `classes` one level below the lowest of those that depend on it.
    pub fn top_down(&self, classes: &[ClassIndex]) -> Order<'_> {
        let dependences = self.dependences(classes);
        let mut depths = vec![0; self.classes.len()];
        let mut levels = Vec::<Vec<_>>::new();
        for class in sequence(classes, &dependences).into_iter().rev() {
            let depth = depths[class];
            levels.resize(levels.len().max(depth + 1), Vec::new());
            levels[depth].push(class);
            for &(_, used) in dependences.range((class, 0)..(class + 1, 0)).map(|it| it.0) {
                depths[used] = depths[used].max(depth + 1);
            }
        }
        for level in levels.iter_mut() {
            level.sort_unstable();
        }
        Order::new(levels, &dependences)
    }

    fn dependences(&self, classes: &[ClassIndex]) -> Dependences<'_> {
        let mut is_among = vec![false; self.classes.len()];
        let mut dependences = Dependences::new();
        for &class in classes.iter() {
            is_among[class] = true;
        }
        // The strongest kind comes first.
        for edge in self.plain_edges().map(Edge::representative) {
            if edge.from != edge.to && is_among[edge.from] && is_among[edge.to] {
                dependences.entry((edge.from, edge.to)).or_insert(edge);
            }
        }
        dependences
    }
}

impl<'d> Order<'d> {
    /// The classes that some others need stubs of.
    pub fn stubbed_for(&self, classes: &[ClassIndex]) -> BTreeSet<ClassIndex> {
        self.stubs.iter().filter(|edge| classes.contains(&edge.from)).map(|edge| edge.to).collect()
    }

    fn new(levels: Vec<Vec<ClassIndex>>, dependences: &Dependences<'d>) -> Self {
        let numbered =
            levels.iter().enumerate().flat_map(|(at, level)| level.iter().map(move |&class| (class, at)));
        let level_of: BTreeMap<_, _> = numbered.collect();
        let early = dependences.values().filter(|edge| level_of[&edge.from] < level_of[&edge.to]);
        let mut stubs: Vec<_> = early.copied().collect();
        stubs.sort_by_key(|stub| level_of[&stub.from]);
        Self { levels, stubs }
    }
}

/// The strongly connected components, each after those that it points to, and for each node its component's number.
fn components<'d>(nodes: usize, edges: impl Iterator<Item = &'d Edge>) -> (Vec<Vec<ClassIndex>>, Vec<usize>) {
    let mut graph = DiGraph::<(), (), usize>::default();
    (0..nodes).for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(edges.map(|edge| (edge.from, edge.to)));
    let indices =
        |component: Vec<petgraph::graph::NodeIndex<usize>>| component.iter().map(|it| it.index()).collect();
    let mut components: Vec<Vec<_>> = kosaraju_scc(&graph).into_iter().map(indices).collect();
    let mut number_of = vec![0; nodes];
    for (number, component) in components.iter_mut().enumerate() {
        component.sort_unstable();
        for &node in component.iter() {
            number_of[node] = number;
        }
    }
    (components, number_of)
}

fn sequence(classes: &[ClassIndex], dependences: &Dependences) -> Vec<ClassIndex> {
    let nodes = classes.iter().max().map_or(0, |last| last + 1);
    let (cycles, cycle_of) = components(nodes, dependences.values().copied());
    let strong = dependences.values().copied().filter(|edge| edge.kind != Kind::Association);
    let (_, strong_cycle_of) = components(nodes, strong);
    let mut arcs = vec![Vec::new(); cycles.len()];
    for edge in dependences.values().filter(|edge| cycle_of[edge.from] == cycle_of[edge.to]) {
        let weight = match edge.kind {
            Kind::Association => 1,
            Kind::Aggregation if strong_cycle_of[edge.from] == strong_cycle_of[edge.to] => AGGREGATION_WEIGHT,
            _ => UNBREAKABLE_WEIGHT,
        };
        let place = |class: ClassIndex| cycles[cycle_of[class]].partition_point(|&it| it < class);
        arcs[cycle_of[edge.from]].push((place(edge.from), place(edge.to), weight));
    }
    let ordered = cycles.iter().zip(&arcs).flat_map(|(cycle, arcs)| {
        feedback_arcs::order(cycle.len(), arcs).into_iter().map(|place| cycle[place])
    });
    let wanted: BTreeSet<_> = classes.iter().collect();
    ordered.filter(|class| wanted.contains(class)).collect()
}
