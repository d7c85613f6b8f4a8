//! Sets of objects, and the edges along which they flow.

use std::collections::VecDeque;

use smallvec::SmallVec;

use crate::points_to::body::{Filter, Var};
use crate::points_to::contexts::InstanceId;
use crate::points_to::heap::Heap;
use crate::points_to::sets::{ObjectSet, Word};
use crate::points_to::table::{Id, Table, id};
use crate::points_to::types::{Origin, Shape, TypeId, Types};

id!(NodeId);
id!(FilterId);

/// The variable that a node is, if statements act on its objects.
type Owner = Option<(InstanceId, Var)>;

struct Node {
    objects: ObjectSet,
    /// Those that have not been passed on yet. The node is queued while there are any.
    news: ObjectSet,
    successors: SmallVec<[NodeId; 4]>,
    filter: Option<FilterId>,
    owner: Owner,
}

/// What a filter does with the objects of one word.
#[derive(Clone, Copy, Default)]
struct Verdicts {
    known: u64,
    pass: u64,
    /// Stand-ins for held objects, of which only a part passes.
    narrow: u64,
}

#[derive(Default)]
pub(super) struct Graph {
    pub heap: Heap,
    nodes: Vec<Node>,
    queue: VecDeque<NodeId>,
    filters: Table<FilterId, Filter>,
    verdicts: Vec<Vec<Verdicts>>,
    words: usize,
    edges: usize,
}

impl Graph {
    pub fn next_node(&self) -> NodeId {
        NodeId::at(self.nodes.len())
    }

    pub fn add_node(&mut self, filter: Filter, owner: Owner) -> NodeId {
        let is_open = matches!(filter, Filter::Any | Filter::Is(TypeId::OBJECT));
        let filter = (!is_open).then(|| self.filters.id(filter));
        self.verdicts.resize_with(self.filters.len(), Vec::new);
        let (objects, news, successors) = Default::default();
        self.nodes.push(Node { objects, news, successors, filter, owner });
        NodeId::at(self.nodes.len() - 1)
    }

    pub fn objects(&self, node: NodeId) -> &ObjectSet {
        &self.nodes[node.position()].objects
    }

    pub fn types_of(&self, objects: &ObjectSet) -> Vec<TypeId> {
        let mut types: Vec<_> = objects.iter().map(|object| self.heap.objects[object].class).collect();
        types.sort_unstable();
        types.dedup();
        types
    }

    pub fn bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<Node>() + self.words * 2 * size_of::<Word>() + self.edges * 8
    }

    pub fn connect(&mut self, from: NodeId, to: NodeId, types: &mut Types) {
        if from == to {
            return;
        }
        self.edges += 1;
        self.nodes[from.position()].successors.push(to);
        let objects = std::mem::take(&mut self.nodes[from.position()].objects);
        self.add(to, &objects, types);
        self.nodes[from.position()].objects = objects;
    }

    pub fn add(&mut self, id: NodeId, objects: &ObjectSet, types: &mut Types) {
        let node = &mut self.nodes[id.position()];
        let mut is_narrowed = false;
        let news = objects.less(&node.objects, |word| {
            let Some(filter) = node.filter else { return word.bits };
            let verdicts = &mut self.verdicts[filter.position()];
            if verdicts.len() <= word.index as usize {
                verdicts.resize(word.index as usize + 1, Verdicts::default());
            }
            let verdicts = &mut verdicts[word.index as usize];
            verdicts.learn(word, self.filters[filter], &self.heap, types);
            is_narrowed |= word.bits & verdicts.narrow != 0;
            word.bits & verdicts.pass
        });
        if !news.is_empty() {
            if node.news.is_empty() {
                self.queue.push_back(id);
            }
            self.words += node.objects.add(news.words());
            node.news.add(news.words());
        }
        if let (true, Some(Filter::Is(wanted))) = (is_narrowed, node.filter.map(|it| self.filters[it])) {
            let stand_in = self.heap.only(types.held(wanted));
            self.add(id, &ObjectSet::of(stand_in), types);
        }
    }

    /// Passes on the news of the next node in the queue, and returns them.
    pub fn propagate(&mut self, types: &mut Types) -> Option<(Owner, ObjectSet)> {
        let node = self.queue.pop_front()?.position();
        let news = std::mem::take(&mut self.nodes[node].news);
        let successors = std::mem::take(&mut self.nodes[node].successors);
        for &successor in successors.iter() {
            self.add(successor, &news, types);
        }
        self.nodes[node].successors = successors;
        Some((self.nodes[node].owner, news))
    }
}

impl Verdicts {
    fn learn(&mut self, word: Word, filter: Filter, heap: &Heap, types: &mut Types) {
        for object in (Word { bits: word.bits & !self.known, ..word }).objects() {
            let class = heap.objects[object].class;
            let bit = Word::of(object).bits;
            let after = match filter {
                Filter::Any => Some(class),
                Filter::Is(wanted) => types.narrow(class, wanted),
                Filter::IsNot(unwanted) => (!types.is_subtype(class, unwanted)).then_some(class),
                Filter::Unmodelled => (types[class].origin != Origin::Modelled).then_some(class),
                Filter::Real => (!matches!(types[class].shape, Shape::Held(_))).then_some(class),
            };
            match after {
                Some(after) if after == class => self.pass |= bit,
                Some(_) => self.narrow |= bit,
                None => {}
            }
        }
        self.known |= word.bits;
    }
}
