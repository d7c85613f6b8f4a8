//! In which order to integrate classes, and which stubs that takes.
//!
//! The strongly connected components of the diagram have an order that needs no stub. Within a component, the edges
//! to break are a [feedback arc set](super::feedback_arcs), weighted by their kinds.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::kosaraju_scc;

use super::diagram::{ClassIndex, Diagram, Edge, Kind, class_graph};
use super::feedback_arcs;

// Each weight is more than all the lighter arcs of a diagram can add up to.
const ASSOCIATION_WEIGHT: i64 = 1;
const AGGREGATION_WEIGHT: i64 = 1 << 20;
const UNBREAKABLE_WEIGHT: i64 = 1 << 40;

pub struct Order<'d> {
    /// Bottom-up, each level has one class. Top-down, the classes of a level are integrated together.
    pub levels: Vec<Vec<ClassIndex>>,
    /// For each class that comes before one that it depends on, the strongest edge to that. In order of need.
    pub stubs: Vec<&'d Edge>,
}

/// The strongest edge from one class to another, by those two.
type Dependences<'d> = BTreeMap<(ClassIndex, ClassIndex), &'d Edge>;

impl Diagram {
    /// Each of `classes` after those among them that it depends on. Cycles are broken at associations where that will
    /// do, else at aggregations, and never at inheritance.
    pub fn bottom_up(&self, classes: &[ClassIndex]) -> Order<'_> {
        let dependences = self.dependences_among(classes);
        let levels = bottom_up_sequence(classes, &dependences).into_iter().map(|class| vec![class]).collect();
        Order::new(levels, &dependences)
    }

    /// Each of `classes` one level below the lowest of those that depend on it.
    pub fn top_down(&self, classes: &[ClassIndex]) -> Order<'_> {
        let dependences = self.dependences_among(classes);
        let mut depths = vec![0; self.classes.len()];
        let mut levels = Vec::<Vec<_>>::new();
        for class in bottom_up_sequence(classes, &dependences).into_iter().rev() {
            let depth = depths[class];
            levels.resize(levels.len().max(depth + 1), Vec::new());
            levels[depth].push(class);
            for (_, edge) in dependences.range((class, 0)..(class + 1, 0)) {
                depths[edge.to] = depths[edge.to].max(depth + 1);
            }
        }
        for level in &mut levels {
            level.sort_unstable();
        }
        Order::new(levels, &dependences)
    }

    fn dependences_among(&self, classes: &[ClassIndex]) -> Dependences<'_> {
        let mut is_among = vec![false; self.classes.len()];
        for &class in classes {
            is_among[class] = true;
        }
        let mut dependences = Dependences::new();
        // Among the edges with the same ends, the strongest kind comes first.
        for edge in self.plain_edges().map(Edge::representative) {
            if edge.from != edge.to && is_among[edge.from] && is_among[edge.to] {
                dependences.entry((edge.from, edge.to)).or_insert(edge);
            }
        }
        dependences
    }
}

impl<'d> Order<'d> {
    /// The classes of which `classes` need stubs.
    pub fn stubbed_for(&self, classes: &[ClassIndex]) -> BTreeSet<ClassIndex> {
        self.stubs.iter().filter(|edge| classes.contains(&edge.from)).map(|edge| edge.to).collect()
    }

    fn new(levels: Vec<Vec<ClassIndex>>, dependences: &Dependences<'d>) -> Self {
        let mut level_of = BTreeMap::new();
        for (level, classes) in levels.iter().enumerate() {
            level_of.extend(classes.iter().map(|&class| (class, level)));
        }
        let mut stubs: Vec<_> = dependences.values().copied().collect();
        stubs.retain(|edge| level_of[&edge.from] < level_of[&edge.to]);
        stubs.sort_by_key(|stub| level_of[&stub.from]);
        Self { levels, stubs }
    }
}

/// The strongly connected components of a graph of classes.
struct Components {
    /// Each component comes after those that it points to, and its classes are sorted.
    members: Vec<Vec<ClassIndex>>,
    /// For each class, the position of its component.
    of_class: Vec<usize>,
}

impl Components {
    fn of<'d>(class_count: usize, edges: impl Iterator<Item = &'d Edge>) -> Self {
        let mut components = Self { members: Vec::new(), of_class: vec![0; class_count] };
        for (position, nodes) in kosaraju_scc(&class_graph(class_count, edges)).into_iter().enumerate() {
            let mut classes: Vec<_> = nodes.into_iter().map(|node| node.index()).collect();
            classes.sort_unstable();
            for &class in &classes {
                components.of_class[class] = position;
            }
            components.members.push(classes);
        }
        components
    }

    fn is_on_cycle(&self, edge: &Edge) -> bool {
        self.of_class[edge.from] == self.of_class[edge.to]
    }

    /// The position of a class within its component.
    fn position_of(&self, class: ClassIndex) -> usize {
        self.members[self.of_class[class]].partition_point(|&member| member < class)
    }
}

fn bottom_up_sequence(classes: &[ClassIndex], dependences: &Dependences) -> Vec<ClassIndex> {
    let class_count = classes.iter().max().map_or(0, |last| last + 1);
    let edges = || dependences.values().copied();
    let components = Components::of(class_count, edges());
    let without_associations =
        Components::of(class_count, edges().filter(|edge| edge.kind != Kind::Association));

    let mut arcs = vec![Vec::new(); components.members.len()];
    for edge in edges().filter(|edge| components.is_on_cycle(edge)) {
        let weight = match edge.kind {
            Kind::Association => ASSOCIATION_WEIGHT,
            // An aggregation may only break a cycle that has no association.
            Kind::Aggregation if without_associations.is_on_cycle(edge) => AGGREGATION_WEIGHT,
            Kind::Aggregation | Kind::Inheritance => UNBREAKABLE_WEIGHT,
        };
        let arc = (components.position_of(edge.from), components.position_of(edge.to), weight);
        arcs[components.of_class[edge.from]].push(arc);
    }

    let mut sequence = Vec::new();
    for (members, arcs) in components.members.iter().zip(&arcs) {
        sequence
            .extend(feedback_arcs::order(members.len(), arcs).into_iter().map(|position| members[position]));
    }
    let wanted: BTreeSet<_> = classes.iter().collect();
    sequence.retain(|class| wanted.contains(class));
    sequence
}
