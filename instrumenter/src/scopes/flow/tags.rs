//! Keeps the tags of a method's values in added locals.
//!
//! A value with one source needs no local of its own: its tag is a constant, or the one that its source has brought.
//! Where sources meet, the tag is copied whenever the value is. A slot has one local for that, and so has each join on
//! the stack.

use std::collections::{BTreeMap, BTreeSet};

use ducat_classfile::opcode::GOTO;
use ducat_classfile::{AddedLocal, Label, Place};
use ducat_method::flow::{DefinitionIndex, LocationIndex};
use ducat_method::values::{Node, NodeIndex, Sink, Source, SourceIndex, SourceKind, Tags};

use super::Followed;
use super::runtime::{CALL, Writer};
use crate::Result;
use crate::probes::edit::MethodEdit;
use crate::probes::loops::SimpleLoop;
use crate::probes::plan::on_edge;

pub(super) struct TagLocals<'f> {
    pub method: Followed<'f>,
    tags: Tags,
    /// The tag that each carrier has brought, or 0.
    of_carrier: BTreeMap<SourceIndex, AddedLocal>,
    of_slot: BTreeMap<LocationIndex, AddedLocal>,
    /// For joins, for calls with a default, and for the loads whose slot may change while their value is on the stack.
    of_node: BTreeMap<NodeIndex, AddedLocal>,
    /// The stores that set the local of their slot, each with its value.
    stores: BTreeMap<DefinitionIndex, NodeIndex>,
    /// It makes the runtime keep an entry for a coroutine that has no other local to keep.
    pub placeholder: Option<AddedLocal>,
}

/// The nodes behind a choice whose tags are needed, each with the last instruction that needs it.
fn needed_nodes<'f>(
    method: Followed<'f>,
    uses: impl Iterator<Item = &'f Sink>,
) -> BTreeSet<(NodeIndex, Label)> {
    let Followed { flow, values, .. } = method;
    let mut unvisited: Vec<_> = method.handovers().map(|sink| (sink.node, sink.at)).collect();
    for sink in uses {
        match sink.decision {
            Some(decision) => {
                let edges = flow.decisions[decision].arms.iter().flat_map(|arm| &arm.edges);
                unvisited.extend(edges.map(|edge| (sink.node, edge.from)));
            }
            None => unvisited.push((sink.node, sink.load.unwrap_or(sink.at))),
        }
    }
    let mut needed = BTreeSet::new();
    let mut visited = BTreeSet::new();
    while let Some((node, until)) = unvisited.pop() {
        if values.only_source(node).is_some() {
            continue;
        }
        needed.insert((node, until));
        match &values.nodes[node] {
            _ if !visited.insert(node) => {}
            Node::Source(_) => {}
            Node::Load { stores, .. } => {
                let store_of = |definition: DefinitionIndex| flow.definitions[definition].at.unwrap_or(0);
                unvisited.extend(stores.iter().map(|stored| (stored.value, store_of(stored.definition))));
            }
            Node::Join { inputs, .. } => {
                unvisited.extend(inputs.iter().map(|&(edge, input)| (input, edge.from)))
            }
            &Node::OrElse { at, given, default } => unvisited.extend([(given, at), (default, at)]),
        }
    }
    needed
}

/// Whether no tag is fetched, handed over or copied from slot to slot in a loop.
pub(super) fn are_steady(method: Followed, simple_loop: &SimpleLoop) -> bool {
    let Followed { flow, values, .. } = method;
    let is_inside = |at: Option<Label>| at.is_some_and(|at| simple_loop.contains(at));
    let is_steady = |&(node, _): &(NodeIndex, Label)| match &values.nodes[node] {
        Node::Load { stores, .. } => stores.iter().all(|stored| {
            !is_inside(flow.definitions[stored.definition].at) || values.only_source(stored.value).is_some()
        }),
        Node::Join { at, .. } => !simple_loop.contains(*at),
        Node::Source(_) | Node::OrElse { .. } => true,
    };
    !method.carriers().any(|(_, source)| is_inside(source.start.label()))
        && !method.handovers().any(|sink| simple_loop.contains(sink.at))
        && needed_nodes(method, method.uses()).iter().all(is_steady)
}

impl<'f> TagLocals<'f> {
    /// Adds the locals that the handovers and these uses need.
    pub fn allocate(method: Followed<'f>, uses: &[&'f Sink], tags: Tags, edit: &mut MethodEdit) -> Self {
        let Followed { flow, values, .. } = method;
        let mut locals = Self {
            method,
            tags,
            of_carrier: BTreeMap::new(),
            of_slot: BTreeMap::new(),
            of_node: BTreeMap::new(),
            stores: BTreeMap::new(),
            placeholder: None,
        };
        for (index, source) in method.carriers() {
            // That of a parameter is set at the entry anyway.
            let local = if source.kind == SourceKind::Parameter {
                edit.patch.add_local()
            } else {
                edit.add_cleared_local()
            };
            locals.of_carrier.insert(index, local);
        }
        for (node, until) in needed_nodes(method, uses.iter().copied()) {
            if let &Node::Load { at, location, ref stores } = &values.nodes[node] {
                locals.of_slot.entry(location).or_insert_with(|| edit.add_cleared_local());
                locals.stores.extend(stores.iter().map(|stored| (stored.definition, stored.value)));
                let is_near = at <= until && flow.graph.index_at(at) == flow.graph.index_at(until);
                // A join takes the tag after the last instruction of an arm, which in `c ? 0 : i++` changes the slot.
                if at == until || is_near && !flow.defines(&(at..until + 1), location) {
                    continue;
                }
            }
            locals.of_node.entry(node).or_insert_with(|| edit.add_cleared_local());
        }
        if !flow.suspensions.is_empty() && locals.all().len() == 1 {
            locals.placeholder = Some(edit.add_cleared_local());
        }
        locals
    }

    pub fn all(&self) -> Vec<AddedLocal> {
        let locals = self.of_carrier.values().chain(self.of_slot.values()).chain(self.of_node.values());
        locals.copied().chain(self.placeholder).collect()
    }

    /// `None` for a source that brings no tag.
    pub fn of_carrier(&self, source: SourceIndex) -> Option<AddedLocal> {
        self.of_carrier.get(&source).copied()
    }

    /// The calls with a default whose result needs a tag, each with the local for that.
    pub fn calls_with_default(&self) -> impl Iterator<Item = (&'f Node, AddedLocal)> {
        let nodes = self.of_node.iter().map(|(&node, &local)| (&self.method.values.nodes[node], local));
        nodes.filter(|(node, _)| matches!(node, Node::OrElse { .. }))
    }

    /// False if the value at a sink never has a tag.
    pub fn may_have_tag(&self, sink: &Sink) -> bool {
        sink.is_choice || sink.sources.iter().any(|&source| self.method.is_carrier(source))
    }

    /// Pushes the tag of the value at a sink, which is 0 if that has passed no choice.
    pub fn push_at(&self, sink: &Sink, code: &mut Writer) -> Result<()> {
        if sink.is_choice {
            return self.push_chosen(sink.node, code);
        }
        match sink.sources.first().and_then(|&only| self.of_carrier(only)) {
            Some(local) => code.code.load(local),
            None => code.code.push(0),
        };
        Ok(())
    }

    /// Does what [`Self::push_at`] does, just before the sink's load.
    pub fn push_before_load(&self, sink: &Sink, code: &mut Writer) -> Result<()> {
        match self.method.values.nodes[sink.node] {
            Node::Load { location, .. } if sink.sources.len() > 1 => {
                code.code.load(self.of_slot[&location]);
                Ok(())
            }
            _ => self.push_at(sink, code),
        }
    }

    /// Pushes the tag that a value has once it passes a choice.
    pub fn push_chosen(&self, node: NodeIndex, code: &mut Writer) -> Result<()> {
        let Followed { flow, values, .. } = self.method;
        if let Some(source) = values.only_source(node) {
            let Source { start, can_be_origin, .. } = values.ends.sources[source];
            let own = if can_be_origin { self.tags.of_source(&flow.method, start).number() } else { 0 };
            match self.of_carrier(source) {
                Some(brought) => {
                    code.code.load(brought);
                    code.push_int(own)?.call(CALL, "or", "(II)I")?
                }
                None => code.push_int(own)?,
            };
        } else if let (Node::Load { location, .. }, None) = (&values.nodes[node], self.of_node.get(&node)) {
            code.code.load(self.of_slot[location]);
        } else {
            code.code.load(self.of_node[&node]);
        }
        Ok(())
    }

    /// Adds the code that copies the tags. It must follow the probes, which read the old ones.
    pub fn maintain(&self, edit: &mut MethodEdit) -> Result<()> {
        let Followed { flow, values, .. } = self.method;
        let mut set = |place, node, local| {
            let mut code = Writer::at(place, edit);
            self.push_chosen(node, &mut code)?;
            code.code.store(local);
            Ok::<_, crate::Error>(())
        };
        for (&definition, &value) in &self.stores {
            let definition = &flow.definitions[definition];
            set(
                definition.at.map_or(Place::Entry, Place::Before),
                value,
                self.of_slot[&definition.location],
            )?;
        }
        for (&node, &local) in &self.of_node {
            let Node::Join { inputs, .. } = &values.nodes[node] else { continue };
            for &(edge, input) in inputs {
                let is_goto = flow.method.instructions()[edge.from].opcode == GOTO;
                set(if is_goto { Place::Before(edge.from) } else { on_edge(edge) }, input, local)?;
            }
        }
        for (&node, &local) in &self.of_node {
            if let Node::Load { at, location, .. } = values.nodes[node] {
                edit.patch.at(Place::Before(at)).load(self.of_slot[&location]).store(local);
            }
        }
        Ok(())
    }
}
