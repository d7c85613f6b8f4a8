//! Ties each load to its stores, finds the sources of every node, and lists the sinks.

use std::ops::Range;

use ducat_classfile::opcode::*;
use ducat_classfile::{Bootstrap, Label, descriptor};
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::boxes;
use super::model::*;
use super::operands::Nodes;
use super::roles::{OwnField, Role};
use crate::Flow;
use crate::flow::reaching::{self, ExceptionEdges};
use crate::flow::{DecisionIndex, DefinitionIndex, MAX_PAIRS, Read};
use crate::idioms::is_for_default_arguments;

/// The runtime has room for the tags of this many operands of one call.
pub const MAX_OPERANDS: usize = 30;

impl Values {
    /// `None` for a method that is malformed or too large. `bootstraps` are those of its class.
    pub fn of(flow: &Flow, bootstraps: &[Bootstrap]) -> Option<Self> {
        if flow.too_many_pairs {
            return None;
        }
        let mut nodes = Nodes::of(flow).ok()?;
        connect_loads(flow, &mut nodes)?;
        merge_conditions(flow, &mut nodes);
        let Nodes { nodes, sources, operands, roles, results, .. } = nodes;
        let sources_of_node = sources_of_each(&nodes)?;
        let values =
            Self { nodes, ends: Ends { sources, ..Ends::default() }, sources_of_node, operands, results };
        let mut lister = SinkLister { flow, bootstraps, roles: &roles, values };
        lister.classify_sources();
        for at in flow.method.labels() {
            lister.add_sinks(at);
        }
        let mut values = lister.values;
        mark_choice_among_returns(&mut values.ends);
        boxes::find_local_writes(flow, &mut values.ends);
        Some(values)
    }
}

fn connect_loads(flow: &Flow, nodes: &mut Nodes) -> Option<()> {
    let loads = nodes.copies.iter().flatten().filter_map(|&node| match nodes.nodes[node] {
        Node::Load { at, location, .. } => Some((node, Read { at, location })),
        _ => None,
    });
    let (loads, reads): (Vec<_>, Vec<_>) = loads.unzip();
    let counters = loop_counters(flow);
    let mut counter_sources = FxHashMap::default();
    let solution = reaching::solve(flow, &reads, ExceptionEdges::Possible)?;
    for ((load, read), definitions) in loads.into_iter().zip(reads).zip(solution) {
        let step = definitions.iter().find_map(|definition| counters.get(definition));
        if let Some(&step) = step {
            let counter = Source::made(Start::Counter(step));
            let source = *counter_sources.entry(step).or_insert_with(|| nodes.sources.push(counter));
            nodes.nodes[load] = Node::Source(source);
            continue;
        }
        if is_compilers_choice(flow, &definitions) {
            nodes.nodes[load] = Node::Source(nodes.sources.push(Source::made(Start::Instruction(read.at))));
            continue;
        }
        let stores = definitions.iter().map(|&definition| {
            let value = match flow.definitions[definition].at {
                // The parameters are the first definitions, and the first nodes.
                None => NodeIndex::new(definition.index()),
                Some(at) => match nodes.operands[at][..] {
                    [stored] if flow.method.instructions()[at].is_store() => stored.node,
                    _ => nodes.result_of(at),
                },
            };
            Stored { definition, value }
        });
        let stores = stores.collect();
        nodes.nodes[load] = Node::Load { at: read.at, location: read.location, stores };
    }
    Some(())
}

/// Whether only generated code sets a variable in several places, as it does a coroutine's continuation.
fn is_compilers_choice(flow: &Flow, definitions: &[DefinitionIndex]) -> bool {
    let is_generated = |&definition: &DefinitionIndex| {
        let definition = &flow.definitions[definition];
        definition.variable.is_none() && definition.at.is_some_and(|at| flow.idioms.is_ignored(at))
    };
    definitions.len() > 1 && definitions.iter().all(is_generated)
}

/// Each `iinc` that is read by a test which can end its loop, or that only the compiler knows, with its label.
fn loop_counters(flow: &Flow) -> FxHashMap<DefinitionIndex, Label> {
    let back_edges = flow.graph.reachable_edges().filter(|edge| edge.to <= edge.from);
    let loops: Vec<Range<Label>> = back_edges.map(|edge| edge.to..edge.from + 1).collect();
    let is_step = |&at: &Label| flow.method.instructions()[at].opcode == IINC;
    let hidden = flow.definitions.iter_enumerated().filter(|(_, definition)| definition.variable.is_none());
    let mut counters: FxHashMap<_, _> =
        hidden.filter_map(|(index, definition)| Some((index, definition.at.filter(is_step)?))).collect();
    for read in flow.uses.iter().filter(|_| !loops.is_empty()) {
        let Some(decision) = read.decision.map(|decision| &flow.decisions[decision]) else { continue };
        for &definition in &read.reaching {
            let Some(at) = flow.definitions[definition].at else { continue };
            let is_controlled = |body: &Range<Label>| {
                body.contains(&at)
                    && body.contains(&decision.at)
                    && decision.arms.iter().any(|arm| !body.contains(&arm.target))
            };
            if is_step(&at) && loops.iter().any(is_controlled) {
                counters.insert(definition, at);
            }
        }
    }
    counters
}

/// Turns each join of a 1 and a 0 into one source, unless what follows shows that they are numbers.
fn merge_conditions(flow: &Flow, nodes: &mut Nodes) {
    for index in nodes.nodes.indices() {
        let Node::Join { at, ref inputs } = nodes.nodes[index] else { continue };
        let constant = |&(_, input): &(_, NodeIndex)| match nodes.nodes[input] {
            Node::Source(source) => match nodes.sources[source].start {
                Start::Instruction(made) => flow.method.instructions()[made].small_int(),
                _ => None,
            },
            _ => None,
        };
        if let [one, other] = &inputs[..]
            && matches!((constant(one), constant(other)), (Some(1), Some(0)) | (Some(0), Some(1)))
            && !takes_number(flow, at)
        {
            let source = nodes.sources.push(Source::made(Start::Condition(at)));
            nodes.nodes[index] = Node::Source(source);
        }
    }
}

/// Whether the topmost operand of an instruction is declared as something other than a `boolean`.
fn takes_number(flow: &Flow, at: Label) -> bool {
    let method = &flow.method;
    let instruction = &method.instructions()[at];
    let declared = match instruction.opcode {
        IADD..=LUSHR | I2L..=I2D => return true,
        ISTORE => {
            instruction.slot().and_then(|slot| method.variable_at(slot, at + 1)).map(|local| local.descriptor)
        }
        IRETURN => descriptor::result(method.member.descriptor).ok(),
        PUTFIELD | PUTSTATIC => method.member_at(at).map(|field| field.descriptor),
        INVOKEVIRTUAL..=INVOKEDYNAMIC => {
            method.member_at(at).and_then(|callee| descriptor::parameters(callee.descriptor).pop())
        }
        _ => None,
    };
    declared.is_some_and(|declared| declared != b"Z")
}

/// `None` if the sets grow too large.
fn sources_of_each(nodes: &IndexVec<NodeIndex, Node>) -> Option<IndexVec<NodeIndex, Sources>> {
    let mut readers: IndexVec<NodeIndex, Vec<NodeIndex>> = index_vec![Vec::new(); nodes.len()];
    for (index, node) in nodes.iter_enumerated() {
        for input in node.inputs() {
            readers[input].push(index);
        }
    }
    let mut starts: Vec<_> = (nodes.iter_enumerated())
        .filter_map(
            |(index, node)| if let Node::Source(source) = *node { Some((source, index)) } else { None },
        )
        .collect();
    // The sources come in ascending order, so each set stays sorted, and a repeat is its last.
    starts.sort_unstable();
    let mut sets: IndexVec<NodeIndex, Sources> = index_vec![Sources::new(); nodes.len()];
    let mut total = 0;
    let mut unvisited = Vec::new();
    for (source, start) in starts {
        unvisited.push(start);
        while let Some(node) = unvisited.pop() {
            if sets[node].last() != Some(&source) {
                sets[node].push(source);
                unvisited.extend(&readers[node]);
                total += 1;
            }
        }
        if total > MAX_PAIRS {
            return None;
        }
    }
    Some(sets)
}

fn mark_choice_among_returns(ends: &mut Ends) {
    let is_return = |sink: &Sink| matches!(sink.kind, SinkKind::Return);
    let mut returned = ends.sinks.iter().filter(|sink| is_return(sink)).flat_map(|sink| &sink.sources);
    let first = returned.next();
    if returned.any(|other| Some(other) != first) {
        for sink in ends.sinks.iter_mut().filter(|sink| is_return(sink)) {
            sink.is_choice = true;
        }
    }
}

struct SinkLister<'l, 'a> {
    flow: &'l Flow<'a>,
    bootstraps: &'l [Bootstrap],
    roles: &'l [Role],
    values: Values,
}

impl SinkLister<'_, '_> {
    /// The results of calls follow with their sinks.
    fn classify_sources(&mut self) {
        let method = &self.flow.method;
        for index in self.values.ends.sources.indices() {
            let source = &mut self.values.ends.sources[index];
            source.can_be_origin = source.start.label().is_some() || !is_for_default_arguments(method.member);
            self.values.ends.sources[index].kind = match self.values.ends.sources[index].start {
                Start::Parameter(_) => SourceKind::Parameter,
                Start::Instruction(at) => match (self.roles[at], method.instructions()[at].opcode) {
                    (Role::NewBox | Role::FilledBox, _) => SourceKind::NewBox,
                    (Role::BoxRead, _) => SourceKind::BoxRead,
                    (_, GETFIELD | GETSTATIC) => match self.own_field(at) {
                        Some(OwnField::Variable(field)) => SourceKind::Field(field),
                        Some(OwnField::Captured(field)) => SourceKind::CapturedField(field),
                        None => SourceKind::Made,
                    },
                    _ => SourceKind::Made,
                },
                Start::Caught(_) | Start::Condition(_) | Start::Counter(_) => SourceKind::Made,
            };
        }
    }

    fn own_field(&self, at: Label) -> Option<OwnField> {
        let method = &self.flow.method;
        let is_static = matches!(method.instructions()[at].opcode, GETSTATIC | PUTSTATIC);
        let owner = self.values.operands[at].first();
        let is_on_this = || owner.is_some_and(|owner| self.values.is_this(self.flow, owner.node));
        if is_static || is_on_this() { OwnField::at(method, at) } else { None }
    }

    fn add_sinks(&mut self, at: Label) {
        let flow = self.flow;
        let instruction = &flow.method.instructions()[at];
        let operands = self.values.operands[at].clone();
        let last = operands.len().saturating_sub(1);
        match (self.roles[at], instruction.opcode) {
            (Role::Copy(_) | Role::NullCheck | Role::Failure | Role::NewBox, _)
            | (_, POP | POP2 | MONITOREXIT) => {}
            (Role::OrElse { is_first: true }, _) => {}
            (Role::OrElse { is_first: false }, _) => self.add_uses(at, 0..last),
            (Role::BoxRead | Role::BoxWrite | Role::FilledBox, _) => self.add_box_access(at),
            (_, ISTORE..=ASTORE) if self.enters_inlined_code(at) || self.parks(at) => {
                self.add_uses(at, 0..operands.len())
            }
            (_, ISTORE..=ASTORE) => {}
            // A coroutine that suspends returns a marker.
            (_, IRETURN..=ARETURN) if flow.idioms.resumes_at(at + 1) => {}
            (_, IRETURN..=ARETURN) => _ = self.add_sink(at, 0, SinkKind::Return),
            (_, PUTFIELD | PUTSTATIC) => match self.own_field(at) {
                Some(OwnField::Variable(field)) => _ = self.add_sink(at, last, SinkKind::Field(field)),
                Some(OwnField::Captured(field)) => {
                    self.add_sink(at, last, SinkKind::CapturedField(field));
                }
                None => self.add_uses(at, 0..operands.len()),
            },
            (_, INVOKEVIRTUAL..=INVOKEINTERFACE) => self.add_call(at),
            (_, INVOKEDYNAMIC) if let Some(body) = self.lambda_body(at) => {
                for operand in 0..operands.len() {
                    self.add_sink(at, operand, SinkKind::Capture { body });
                }
            }
            _ => self.add_uses(at, 0..operands.len()),
        }
    }

    /// Whether a store hands a value of this method to a copy of an inline function.
    fn enters_inlined_code(&self, store: Label) -> bool {
        let flow = self.flow;
        let mut variables = flow.definitions_at(store).iter().filter_map(|definition| definition.variable);
        variables.any(|variable| flow.variables[variable].is_inlined)
    }

    /// Whether a store hands what a `for` walks or a switch selects on to the compiler's code. The source shows one use
    /// there, however often that code reads it.
    fn parks(&self, store: Label) -> bool {
        let idioms = &self.flow.idioms;
        idioms.is_opaque(store) || idioms.selectors().iter().any(|selector| selector.taker == store)
    }

    fn is_parked(&self, node: NodeIndex) -> bool {
        let Node::Load { stores, .. } = &self.values.nodes[node] else { return false };
        stores
            .iter()
            .any(|stored| self.flow.definitions[stored.definition].at.is_some_and(|at| self.parks(at)))
    }

    /// The position of the method that the compiler has made of a lambda's body.
    fn lambda_body(&self, at: Label) -> Option<u16> {
        let method = &self.flow.method;
        let class = &method.class.file;
        let bootstrap = class.bootstrap_at(self.bootstraps, method.instructions()[at].constant_index()?)?;
        let (_, named) = bootstrap.lambda(class).filter(|(_, named)| named.owner == class.name)?;
        let body = class.method(named.name, named.descriptor)?;
        let is_lambda = body.is_synthetic() || body.name.windows(7).any(|part| part == b"$lambda");
        let fits = self.values.operands[at].len() <= MAX_OPERANDS;
        class.methods.element_offset(body).filter(|_| is_lambda && fits).map(|position| position as u16)
    }

    fn add_call(&mut self, at: Label) {
        let method = &self.flow.method;
        let opcode = method.instructions()[at].opcode;
        let count = self.values.operands[at].len();
        let receivers = usize::from(opcode != INVOKESTATIC).min(count);
        let callee = method.member_at(at).filter(|callee| {
            !callee.owner.starts_with(b"java/") && !callee.owner.is_array() && count <= MAX_OPERANDS
        });
        let result = self.values.made_at(at);
        let Some(callee) = callee.filter(|_| count > receivers || result.is_some()) else {
            return self.add_uses(at, 0..count);
        };
        let call = self.values.ends.calls.next_idx();
        let first = self.values.ends.sinks.next_idx();
        self.add_uses(at, 0..receivers);
        for operand in receivers..count {
            self.add_sink(at, operand, SinkKind::Argument(call));
        }
        let ends = &mut self.values.ends;
        if let Some(result) = result {
            ends.sources[result].kind = SourceKind::Result(call);
        }
        ends.calls.push(Call {
            at,
            owner: name_hash(callee.owner),
            signature: signature_hash(callee.name, callee.descriptor),
            is_virtual: matches!(opcode, INVOKEVIRTUAL | INVOKEINTERFACE),
            result,
            sinks: first..ends.sinks.next_idx(),
        });
    }

    fn add_box_access(&mut self, at: Label) {
        let access = match self.roles[at] {
            Role::BoxRead => self.values.made_at(at).map(|source| BoxAccess::Read { source, local: None }),
            Role::FilledBox => self.add_sink(at, 0, SinkKind::BoxWrite).map(BoxAccess::Write),
            _ => self.add_sink(at, 1, SinkKind::BoxWrite).map(BoxAccess::Write),
        };
        let Some(kind) = access.map(|access| SinkKind::BoxHandle(access.into())) else { return };
        match self.values.results[at] {
            Some(new_box) if self.roles[at] == Role::FilledBox => self.add_sink_of(new_box, at, 0, kind),
            _ => self.add_sink(at, 0, kind),
        };
    }

    fn add_uses(&mut self, at: Label, operands: Range<usize>) {
        for operand in operands {
            self.add_sink(at, operand, SinkKind::Use);
        }
    }

    fn add_sink(&mut self, at: Label, operand: usize, kind: SinkKind) -> Option<SinkIndex> {
        let node = self.values.operands[at].get(operand)?.node;
        self.add_sink_of(node, at, operand, kind)
    }

    fn add_sink_of(
        &mut self,
        node: NodeIndex,
        at: Label,
        operand: usize,
        kind: SinkKind,
    ) -> Option<SinkIndex> {
        let flow = self.flow;
        let values = &self.values;
        let is_use = matches!(kind, SinkKind::Use);
        let is_never_chosen = values.only_source(node).is_some_and(|only| {
            matches!(values.ends.sources[only].kind, SourceKind::Made | SourceKind::NewBox)
                || values.is_this(flow, node)
        });
        let load = match values.nodes[node] {
            Node::Load { at: load, .. } if flow.graph.index_at(load) == flow.graph.index_at(at) => Some(load),
            _ => None,
        };
        let is_shown = self.is_shown(at, load) && !self.is_parked(node);
        if is_use && (is_never_chosen || !is_shown) {
            return None;
        }
        let sources: Sources = values.sources_of(node).into();
        let sink = Sink {
            at,
            operand: operand as u8,
            node,
            // The assignments of a shared variable meet in its box.
            is_choice: sources.len() > 1 || matches!(kind, SinkKind::BoxWrite),
            sources,
            is_shown,
            load,
            decision: if is_use { self.decision_on(at) } else { None },
            kind,
        };
        Some(self.values.ends.sinks.push(sink))
    }

    fn is_shown(&self, at: Label, load: Option<Label>) -> bool {
        let flow = self.flow;
        if flow.method.instructions()[at].is_store() && !self.parks(at) {
            let is_own_variable = |load| {
                flow.use_at(load).is_some_and(|read| !flow.variables[flow.uses[read].variable].is_inlined)
            };
            return load.is_some_and(|load| flow.is_own(load) && is_own_variable(load));
        }
        flow.is_own(at) && load.is_none_or(|load| flow.is_written(load))
    }

    /// The decision that an instruction is, or that it is the comparison of.
    fn decision_on(&self, at: Label) -> Option<DecisionIndex> {
        let flow = self.flow;
        let compares = matches!(flow.method.instructions()[at].opcode, LCMP..=DCMPG | INSTANCEOF);
        let decision = flow.decision_index_at(at + usize::from(compares))?;
        (flow.decisions[decision].arms.len() > 1).then_some(decision)
    }
}
