//! The places and names of the sources and sinks that a report has to speak of.

use std::collections::{BTreeMap, VecDeque};

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassName, Label, MemberRef, descriptor, display};
use ducat_data::{Exit, Fact, FlowPlan, MethodFlowPlan, OperandAt, Tag};
use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::comparisons::{comparisons, is_singleton, value_of};
use super::model::*;
use super::passage::{Footsteps, Ground, Passage};
use super::possible::Possible;
use super::tags::Tags;
use crate::conditions::{Literal, quoted};
use crate::feasibility::{Project, Tracer};
use crate::flow::parameter_slots;
use crate::items::copies::Copies;
use crate::items::{AnalysedMethod, EnumSizes, Position, Proof, Route, Turn, outcome};
use crate::source_names::{WrittenMethod, name_of_callee};
use crate::{Class, Flow, idioms};

/// A longer string constant is cut short.
const LONGEST_TEXT: usize = 24;

/// What a class's description needs to know of the project and of its runs.
pub struct Surroundings<'s> {
    pub enum_sizes: EnumSizes<'s>,
    pub is_enum_constant: &'s (dyn Fn(MemberRef) -> bool + Sync),
    /// Whether a fact of the class was observed, or `None` if no probe watched for it.
    pub observed: &'s dyn Fn(Proof) -> Option<bool>,
    pub project: &'s Project<'s>,
}

#[derive(Debug)]
pub struct DescribedMethod {
    pub written: WrittenMethod,
    /// As the JVM has it.
    pub descriptor: String,
    /// Its first line.
    pub line: u16,
    /// The sources that reach a sink of the plan. Each node of a map has room for eleven values, hence the boxes.
    pub origins: BTreeMap<SourceIndex, Box<Origin>>,
    pub sinks: BTreeMap<SinkIndex, Box<DescribedSink>>,
    pub tracer: Option<Tracer>,
}

#[derive(Debug)]
pub struct Origin {
    pub tag: Tag,
    /// The position in the class file of the method that has the first of the compiler's copies of it.
    pub method: usize,
    /// In that method. `None` for a parameter.
    pub at: Option<Position>,
    pub maker: Maker,
    /// The variable that it is assigned to at once.
    pub variable: Option<String>,
    /// False if the compiler made it up.
    pub is_written: bool,
    pub value: Possible,
    pub passage: Passage,
}

/// What makes the value of an origin, as the source would write it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Maker {
    Constant(String),
    Parameter(String),
    /// A call, a `new`, a field or a loop counter.
    Expression(String),
    /// An operation or an array's element, of which class files do not have the text.
    Operation,
}

/// With their line and their variable, these offsets tell which sinks are one use in the source.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct UseGroup {
    block: u16,
    decision: Option<u16>,
    /// The call that gives the value. Unlike two reads of a variable, two calls of a method can give different ones.
    call: Option<u16>,
}

#[derive(Debug)]
pub struct DescribedSink {
    pub operand: OperandAt,
    /// The position in the class file of the method that has the first of the compiler's copies of it.
    pub method: usize,
    /// Where the value is read in that method.
    pub at: Position,
    pub group: UseGroup,
    /// What the source calls the value, if it has a name.
    pub variable: Option<String>,
    /// The line of the instruction that takes the value, and what that calls.
    pub line: u16,
    pub callee: Option<String>,
    /// Whether each assignment that reaches the read has a source of its own, and not one that another has too.
    pub has_only_direct_sources: bool,
    /// One for a c-use, and one for each outcome of a p-use.
    pub ways: Vec<Way>,
    /// In order.
    copies: Box<[(SourceIndex, Vec<Copying>)]>,
}

#[derive(Debug)]
pub struct Way {
    pub turn: Option<Turn>,
    pub route: Route,
    /// Any one of them takes it.
    pub exits: Vec<Option<Exit>>,
}

/// An assignment that hands a value on.
#[derive(Debug, Clone)]
pub struct Copying {
    pub at: Position,
    pub variable: String,
}

impl DescribedMethod {
    /// Frees all that only a search for ways needs.
    pub fn keep_only_names(&mut self) {
        self.tracer = None;
        for origin in self.origins.values_mut() {
            origin.passage = Passage::default();
        }
    }
}

impl DescribedSink {
    /// The assignments on a shortest way from a source.
    pub fn copies_from(&self, source: SourceIndex) -> Option<&[Copying]> {
        let position = self.copies.binary_search_by_key(&source, |&(from, _)| from).ok()?;
        Some(&self.copies[position].1)
    }
}

impl Maker {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Constant(text) | Self::Parameter(text) | Self::Expression(text) => Some(text),
            Self::Operation => None,
        }
    }
}

/// Describes the methods that a class's plan has, by their positions in the class file.
pub fn describe(
    class: &Class,
    plan: &FlowPlan,
    surroundings: &Surroundings,
) -> BTreeMap<usize, Box<DescribedMethod>> {
    let is_planned = |position: usize| plan.contains_key(&(position as u16));
    // The constructors share the field initialisers.
    let members = class.file.methods.iter().enumerate();
    let needed = members.filter(|&(position, member)| is_planned(position) || member.name == b"<init>");
    let flows = needed.filter_map(|(_, member)| Flow::of(class, member).ok());
    let methods: Vec<_> = flows.map(AnalysedMethod::without_items).collect();
    let copies = Copies::of(&methods);
    let bootstraps = class.file.bootstraps();
    let described = methods.iter().enumerate().filter_map(|(index, method)| {
        let plan = plan.get(&(method.index as u16))?;
        let values = Values::of(&method.flow, &bootstraps)?;
        let tags = Tags::of(&method.flow.method);
        let describer =
            Describer { copies: &copies, index, flow: &method.flow, values: &values, surroundings, tags };
        Some((method.index, describer.method(plan).into()))
    });
    described.collect()
}

struct Describer<'d, 'a> {
    copies: &'d Copies<'d, 'a>,
    /// The method's among those of `copies`.
    index: usize,
    flow: &'d Flow<'a>,
    values: &'d Values,
    surroundings: &'d Surroundings<'d>,
    tags: Tags,
}

impl Describer<'_, '_> {
    fn method(&self, plan: &MethodFlowPlan) -> DescribedMethod {
        let Self { flow, values, .. } = *self;
        let comparisons = comparisons(flow, values, self.surroundings.is_enum_constant);
        let ground = Ground { flow, values, comparisons, footsteps: self.footsteps() };
        let mut origins = BTreeMap::new();
        let mut sinks = BTreeMap::new();
        for index in plan.uses.union(&plan.handovers).map(|&index| SinkIndex::from_raw(index)) {
            let sink = &values.ends.sinks[index];
            sinks.insert(index, self.sink(sink).into());
            for &source in &sink.sources {
                origins.entry(source).or_insert_with(|| self.origin(source, &ground).into());
            }
        }
        let method = &flow.method;
        let descriptor = display(method.member.descriptor).into();
        let line = method.lines.iter().copied().filter(|&line| line != 0).min().unwrap_or(0);
        DescribedMethod {
            written: WrittenMethod::of(method.class, method.index),
            descriptor,
            line,
            origins,
            tracer: Tracer::of(flow, values, sinks.keys().copied(), self.surroundings.project),
            sinks,
        }
    }

    fn footsteps(&self) -> Footsteps {
        let Flow { graph, method, .. } = self.flow;
        let is_missed =
            |fact| (self.surroundings.observed)(Proof { method: method.index, fact }) == Some(false);
        let edges = self.flow.decisions.iter().flat_map(|decision| &decision.arms).flat_map(|arm| &arm.edges);
        let missed_edges: FxHashSet<_> =
            edges.copied().filter(|&edge| is_missed(Fact::Left(self.flow.exit(edge)))).collect();
        let mut blocks = FixedBitSet::with_capacity(graph.blocks.len());
        let mut unvisited: Vec<Label> =
            method.code.handlers.iter().map(|handler| handler.target).chain([0]).collect();
        unvisited.retain(|&start| {
            let first_written = (start..method.labels().end).find(|&at| self.flow.is_written(at));
            first_written.is_none_or(|at| !is_missed(self.flow.started(at)))
        });
        while let Some(at) = unvisited.pop() {
            if !blocks.put(graph.index_at(at).index()) {
                let exits = graph.exits(graph.block_at(at)).iter();
                unvisited.extend(exits.filter(|edge| !missed_edges.contains(edge)).map(|edge| edge.to));
            }
        }
        Footsteps { blocks, missed_edges }
    }

    /// The first copy of an instruction, with the position of its method in the class file.
    fn original(&self, at: Label) -> (usize, Position) {
        let original = self.copies.original(self.index, at);
        let method = &self.copies.methods[original.method];
        (method.index, method.position_of(original.label))
    }

    fn origin(&self, source: SourceIndex, ground: &Ground) -> Origin {
        let Self { flow, values, .. } = *self;
        let start = values.ends.sources[source].start;
        // The join of a condition already has the line of what follows.
        let label = if let Start::Condition(at) = start { Some(at.saturating_sub(1)) } else { start.label() };
        let original = label.map(|at| self.original(at));
        let value = value_of(flow, values, source, self.surroundings.is_enum_constant);
        Origin {
            tag: self.tags.of_source(&flow.method, start),
            method: original.map_or(flow.method.index, |(method, _)| method),
            at: original.map(|(_, at)| at),
            maker: self.maker(source),
            variable: self.assigned_variable(source),
            is_written: label.is_none_or(|at| flow.is_written(at) || self.is_stand_in(source)),
            value,
            passage: ground.passage(source, value),
        }
    }

    /// Whether a source of the compiler's stands for something that is written, as the element of a `for` loop does.
    fn is_stand_in(&self, source: SourceIndex) -> bool {
        self.assigned_variable(source).is_some() || !matches!(self.maker(source), Maker::Constant(_))
    }

    fn assigned_variable(&self, source: SourceIndex) -> Option<String> {
        let Self { flow, values, .. } = *self;
        let made = values.ends.sources[source].start.label()?;
        let is_source = |node| matches!(values.nodes[node], Node::Source(other) if other == source);
        let store = (made..flow.graph.block_at(made).labels.end).find(|&at| {
            match flow.method.instructions()[at].opcode {
                IINC => at == made,
                ISTORE..=ASTORE => values.operands[at].first().is_some_and(|stored| is_source(stored.node)),
                _ => false,
            }
        })?;
        let variable = &flow.variables[flow.definitions_at(store).first()?.variable?];
        (!variable.is_inlined).then(|| variable.name.clone())
    }

    fn maker(&self, source: SourceIndex) -> Maker {
        let Self { flow, values, .. } = *self;
        let method = &flow.method;
        let Source { start, kind, .. } = values.ends.sources[source];
        let at = match start {
            Start::Parameter(position) => return Maker::Parameter(self.parameter(position)),
            Start::Counter(_) => {
                return self.assigned_variable(source).map_or(Maker::Operation, Maker::Expression);
            }
            Start::Caught(_) | Start::Condition(_) => return Maker::Operation,
            Start::Instruction(at) => at,
        };
        if let Some(constant) = self.constant(at, source) {
            return Maker::Constant(constant);
        }
        let text = match (method.instructions()[at].opcode, method.member_at(at)) {
            _ if kind == SourceKind::BoxRead => {
                values.operands[at].first().and_then(|held| self.name_of_box(held.node))
            }
            (NEW, _) => method.class_at(at).map(creation_of),
            (GETSTATIC, Some(field)) if is_singleton(method, field) => Some(field.owner.simple_name()),
            (GETSTATIC, Some(field)) => {
                Some(format!("{}.{}", field.owner.simple_name(), display(field.name)))
            }
            (GETFIELD, Some(field)) => match values.operands[at].first() {
                Some(owner) if values.is_this(flow, owner.node) => {
                    idioms::field_name(method.class, field.name, field.descriptor)
                }
                owner => {
                    let owner = owner.and_then(|owner| self.name_of_load(owner.node));
                    Some(owner.map_or(String::new(), |owner| owner + ".") + &display(field.name))
                }
            },
            (INVOKEVIRTUAL, _) if self.ends_concatenation(at) => None,
            (INVOKEVIRTUAL..=INVOKEINTERFACE, Some(callee)) => Some(self.call_of(callee)),
            _ => None,
        };
        text.map_or(Maker::Operation, Maker::Expression)
    }

    /// Whether a call is the `toString` with which a compiler ends a template or a `+` of strings.
    fn ends_concatenation(&self, at: Label) -> bool {
        let calls = |at: Label, name: &[u8]| {
            let callee = self.flow.method.member_at(at);
            callee.is_some_and(|callee| callee.owner == b"java/lang/StringBuilder" && callee.name == name)
        };
        calls(at, b"toString") && at > 0 && calls(at - 1, b"append")
    }

    /// A compiler's accessor goes by the private method or field that it stands for.
    fn call_of(&self, callee: MemberRef) -> String {
        let callee = self.surroundings.project.accessed_by(callee).unwrap_or(callee);
        match callee.name {
            name if !callee.is_method() => display(name).into(),
            b"<init>" => creation_of(callee.owner),
            name => format!("{}()", name_of_callee(self.flow.method.class.language, name)),
        }
    }

    fn parameter(&self, position: u16) -> String {
        let Flow { method, definitions, variables, .. } = self.flow;
        let slot = parameter_slots(method).map_or(0, |slots| slots[usize::from(position)]);
        // Kotlin passes the receiver of an extension as a parameter.
        let is_receiver = method.name_of(slot, 0).is_some_and(|name| name.starts_with(b"$this"));
        match definitions.raw.get(usize::from(position)).and_then(|definition| definition.variable) {
            Some(variable) => variables[variable].name.clone(),
            None if is_receiver || (position == 0 && !method.is_static()) => "this".into(),
            None => format!("local{slot}"),
        }
    }

    fn constant(&self, at: Label, source: SourceIndex) -> Option<String> {
        let method = &self.flow.method;
        let instruction = &method.instructions()[at];
        let literal = match instruction.opcode {
            ACONST_NULL => return Some("null".into()),
            opcode @ (LCONST_0 | LCONST_1) => Literal::Whole((opcode - LCONST_0).into()),
            opcode @ FCONST_0..=FCONST_2 => Literal::Real((opcode - FCONST_0).into()),
            opcode @ (DCONST_0 | DCONST_1) => Literal::Real((opcode - DCONST_0).into()),
            LDC | LDC2_W => Literal::of(method.class, instruction.constant_index()?)?,
            _ => Literal::Whole(instruction.small_int()?.into()),
        };
        Some(match literal {
            Literal::Whole(number) => match (self.declared_type(source), u16::try_from(number)) {
                (Some(b"Z"), _) => (number != 0).to_string(),
                (Some(b"C"), Ok(letter)) => quoted([letter], '\''),
                _ => number.to_string(),
            },
            Literal::Real(number) => format!("{number:?}"),
            Literal::Letter(letter) => quoted([letter], '\''),
            Literal::Text(text) if text.chars().count() <= LONGEST_TEXT => quoted(text.encode_utf16(), '"'),
            Literal::Text(text) => {
                quoted(text.encode_utf16().take(LONGEST_TEXT).chain("...".encode_utf16()), '"')
            }
        })
    }

    /// The type of some variable, parameter or result that gets a source's value.
    fn declared_type(&self, source: SourceIndex) -> Option<&[u8]> {
        let method = &self.flow.method;
        let mut sinks = self.values.ends.sinks.iter().filter(|sink| sink.sources.contains(&source));
        sinks.find_map(|sink| {
            let instruction = &method.instructions()[sink.at];
            match (sink.load, method.member_at(sink.at)) {
                _ if instruction.is_return() => descriptor::result(method.member.descriptor).ok(),
                (Some(load), _) => {
                    Some(method.variable_at(method.instructions()[load].slot()?, load)?.descriptor)
                }
                (_, Some(field)) if !field.is_method() => Some(field.descriptor),
                (_, Some(callee)) => {
                    let receivers = usize::from(!matches!(instruction.opcode, INVOKESTATIC | INVOKEDYNAMIC));
                    let position = usize::from(sink.operand).checked_sub(receivers)?;
                    descriptor::parameters(callee.descriptor).get(position).copied()
                }
                _ => None,
            }
        })
    }

    fn name_of_load(&self, node: NodeIndex) -> Option<String> {
        let flow = self.flow;
        let Node::Load { at, .. } = self.values.nodes[node] else { return None };
        let variable = &flow.variables[flow.uses[flow.use_at(at)?].variable];
        (!variable.is_inlined).then(|| variable.name.clone())
    }

    /// The shared variable that a box stands for. The method's own table of names leaves those out.
    fn name_of_box(&self, node: NodeIndex) -> Option<String> {
        let method = &self.flow.method;
        let name = match self.values.nodes[node] {
            Node::Load { at, .. } => {
                let slot = method.instructions()[at].slot()?;
                let locals = method.code.local_variables(&method.class.file);
                locals.iter().find(|local| local.slot == slot && local.range.contains(&at))?.name
            }
            Node::Source(source) => method.member_at(self.values.ends.sources[source].start.label()?)?.name,
            _ => return None,
        };
        idioms::local_name(method.class, name)
    }

    fn sink(&self, sink: &Sink) -> DescribedSink {
        let Self { flow, values, .. } = *self;
        let (read, variable) = match values.nodes[sink.node] {
            Node::Load { at, .. } if let Some(name) = self.name_of_load(sink.node) => (at, Some(name)),
            _ if let Some(only) = values.only_source(sink.node) => {
                let made = values.ends.sources[only].start.label();
                let is_near =
                    |&at: &Label| flow.graph.index_at(at) == flow.graph.index_at(sink.at) && flow.is_own(at);
                (made.filter(is_near).unwrap_or(sink.at), self.maker(only).text().map(String::from))
            }
            _ => (sink.at, None),
        };
        let (method, at) = self.original(read);
        let block = self.copies.block_of(self.copies.original(self.index, sink.at));
        let block = self.copies.methods[block.method].position_of(block.label).offset;
        let decision = sink.decision.map(|decision| self.original(flow.decisions[decision].at).1.offset);
        let is_result = read != sink.at && matches!(values.kind_made_at(read), Some(SourceKind::Result(_)));
        DescribedSink {
            operand: sink.operand_at(flow),
            method,
            at,
            group: UseGroup { block, decision, call: is_result.then_some(at.offset) },
            variable,
            line: flow.method.lines[sink.at],
            callee: flow
                .method
                .member_at(sink.at)
                .filter(|member| member.is_method())
                .map(|callee| self.call_of(callee)),
            has_only_direct_sources: values.nodes[sink.node].inputs().len() == sink.sources.len()
                && values.nodes[sink.node].inputs().iter().all(|&input| values.only_source(input).is_some()),
            ways: self.ways(sink),
            copies: self.copies_to(sink.node).into_iter().collect(),
        }
    }

    fn ways(&self, sink: &Sink) -> Vec<Way> {
        let flow = self.flow;
        let Some(decision) = sink.decision.map(|decision| &flow.decisions[decision]) else {
            return vec![Way { turn: None, route: Route::Normal, exits: vec![None] }];
        };
        let original = self.copies.original(self.index, decision.at);
        let shown_in = &self.copies.methods[original.method];
        let shown =
            shown_in.flow.decision_at(original.label).filter(|shown| shown.arms.len() == decision.arms.len());
        let turns = match shown {
            Some(shown) => outcome::turns(shown_in, shown, self.surroundings.enum_sizes),
            None => outcome::turns(&self.copies.methods[self.index], decision, self.surroundings.enum_sizes),
        };
        let ways = decision.arms.iter().zip(turns).map(|(arm, (turn, route))| Way {
            turn: Some(turn),
            route,
            exits: arm.edges.iter().map(|&edge| Some(flow.exit(edge))).collect(),
        });
        ways.collect()
    }

    /// Searches back from a node, breadth first.
    fn copies_to(&self, last: NodeIndex) -> BTreeMap<SourceIndex, Vec<Copying>> {
        let flow = self.flow;
        let mut found = BTreeMap::new();
        let mut later_copies = FxHashMap::from_iter([(last, Vec::new())]);
        let mut unvisited = VecDeque::from([last]);
        while let Some(index) = unvisited.pop_front() {
            let node = &self.values.nodes[index];
            let later: Vec<Copying> = later_copies[&index].clone();
            for (position, input) in node.inputs().into_iter().enumerate() {
                let copy = if let Node::Load { stores, .. } = node {
                    let definition = &flow.definitions[stores[position].definition];
                    let variable = definition.variable.map(|variable| &flow.variables[variable]);
                    definition.at.zip(variable.filter(|variable| !variable.is_inlined))
                } else {
                    None
                };
                later_copies.entry(input).or_insert_with(|| {
                    unvisited.push_back(input);
                    let at_original = |at| self.original(at).1;
                    let copy = copy.map(|(at, variable)| Copying {
                        at: at_original(at),
                        variable: variable.name.clone(),
                    });
                    copy.into_iter().chain(later.iter().cloned()).collect()
                });
            }
            if let Node::Source(source) = *node {
                found.entry(source).or_insert(later);
            }
        }
        found
    }
}

/// An anonymous class has only a number.
fn creation_of(class: &ClassName) -> String {
    let name = class.simple_name();
    if name.parse::<u32>().is_ok() { "new …() {…}".into() } else { format!("new {name}()") }
}
