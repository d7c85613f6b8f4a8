//! The graph of a method's values.

use std::ops::Range;

use ducat_classfile::Label;
use ducat_data::OperandAt;
use index_vec::{IndexVec, define_index_type};
use smallvec::SmallVec;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::Flow;
use crate::flow::{DecisionIndex, DefinitionIndex, Edge, LocationIndex};

define_index_type! {
    /// A position in [`Values::nodes`].
    pub struct NodeIndex = u32;
}

define_index_type! {
    /// A position in [`Ends::sources`].
    pub struct SourceIndex = u32;
}

define_index_type! {
    /// A position in [`Ends::sinks`].
    pub struct SinkIndex = u32;
}

define_index_type! {
    /// A position in [`Ends::calls`].
    pub struct CallIndex = u32;
}

/// In ascending order.
pub(super) type Sources = SmallVec<[SourceIndex; 2]>;

pub struct Values {
    pub nodes: IndexVec<NodeIndex, Node>,
    pub ends: Ends,
    pub(super) sources_of_node: IndexVec<NodeIndex, Sources>,
    /// By label.
    pub(super) operands: Vec<Operands>,
    /// By label: the node of the source that is the instruction's result.
    pub(super) results: Vec<Option<NodeIndex>>,
}

/// Where the values of a method come in and go out. It is all that other methods need to know.
#[derive(Debug, Default)]
pub struct Ends {
    /// The parameters come first, with `this` among them.
    pub sources: IndexVec<SourceIndex, Source>,
    /// In code order. A use that no chosen value can reach is left out.
    pub sinks: IndexVec<SinkIndex, Sink>,
    /// The calls that may lead to the project's code.
    pub calls: IndexVec<CallIndex, Call>,
}

impl Ends {
    /// Those of a whole project are kept at once.
    pub(super) fn shrunk(mut self) -> Self {
        self.sources.shrink_to_fit();
        self.sinks.shrink_to_fit();
        self.calls.shrink_to_fit();
        self
    }
}

/// A value as one place in the code has it.
#[derive(Debug)]
pub enum Node {
    Source(SourceIndex),
    Load {
        at: Label,
        location: LocationIndex,
        stores: Vec<Stored>,
    },
    /// The edges into a block leave different values in one place on the stack.
    Join {
        at: Label,
        inputs: Vec<(Edge, NodeIndex)>,
    },
    /// The result of a call such as `orElse`, whose last argument is the default.
    OrElse {
        at: Label,
        given: NodeIndex,
        default: NodeIndex,
    },
}

/// What a definition puts into its local.
#[derive(Debug, Clone, Copy)]
pub struct Stored {
    pub definition: DefinitionIndex,
    pub value: NodeIndex,
}

pub(super) type Operands = SmallVec<[Operand; 2]>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Operand {
    pub node: NodeIndex,
    pub slots: u8,
}

#[derive(Debug, Clone, Copy)]
pub struct Source {
    pub start: Start,
    pub kind: SourceKind,
    /// False for a parameter of Kotlin's stub for default arguments. Only the defaults are chosen there, since a call
    /// that gives all its arguments does not even pass the stub.
    pub can_be_origin: bool,
}

/// Where a value appears.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Start {
    /// The position counts `this`.
    Parameter(u16),
    /// As the result of an instruction.
    Instruction(Label),
    /// As the exception with which a handler starts.
    Caught(Label),
    /// As the value of a condition, where its 1 and its 0 meet.
    Condition(Label),
    /// As any value of the loop counter that this `iinc` steps.
    Counter(Label),
}

/// From where a value may bring an origin with it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SourceKind {
    /// From nowhere.
    Made,
    Parameter,
    Result(CallIndex),
    /// A static field of the class or a field of `this`, by its position in the class file.
    Field(u16),
    /// A field in which a closure keeps a variable that it has captured.
    CapturedField(u16),
    /// A read of a variable that closures share.
    BoxRead,
    /// The box of such a variable.
    NewBox,
}

#[derive(Debug)]
pub struct Sink {
    /// The instruction that takes the value.
    pub at: Label,
    /// Its position among the values that the instruction takes.
    pub operand: u8,
    pub node: NodeIndex,
    pub kind: SinkKind,
    pub sources: SmallVec<[SourceIndex; 2]>,
    /// Whether every value that gets here has passed a choice in this method.
    pub is_choice: bool,
    /// Whether the source text shows it, so that it can be a use.
    pub is_shown: bool,
    /// The load of the value, if the instruction follows that in its block. The use then happens at the load.
    pub load: Option<Label>,
    /// The decision that tests the value itself.
    pub decision: Option<DecisionIndex>,
}

#[derive(Debug)]
pub enum SinkKind {
    Use,
    /// It is a use if the callee is not measured.
    Argument(CallIndex),
    Return,
    /// A lambda captures it. `body` is a method's position in the class file, and takes it as the same operand.
    Capture {
        body: u16,
    },
    /// It is a use unless class scope follows the field.
    Field(u16),
    CapturedField(u16),
    BoxWrite,
    /// The box that is read or written.
    BoxHandle(Box<BoxAccess>),
}

#[derive(Debug)]
pub enum BoxAccess {
    Write(SinkIndex),
    /// `local` is present in the method that declares the variable.
    Read {
        source: SourceIndex,
        local: Option<LocalWrites>,
    },
}

/// Which writes can be the latest when the method that declares a shared variable reads it.
#[derive(Debug)]
pub struct LocalWrites {
    pub own: Vec<SinkIndex>,
    pub may_be_closure: bool,
}

#[derive(Debug)]
pub struct Call {
    pub at: Label,
    /// A [`name_hash`].
    pub owner: u64,
    /// A [`signature_hash`].
    pub signature: u64,
    pub is_virtual: bool,
    pub result: Option<SourceIndex>,
    /// Has the sinks of its operands.
    pub sinks: Range<SinkIndex>,
}

/// Stands for a class by its internal name.
pub fn name_hash(class: &[u8]) -> u64 {
    xxh3_64(class)
}

/// Stands for the name and the descriptor of a member.
pub fn signature_hash(name: &[u8], descriptor: &[u8]) -> u64 {
    xxh3_64_with_seed(descriptor, xxh3_64(name))
}

impl Source {
    pub(super) fn made(start: Start) -> Self {
        Self { start, kind: SourceKind::Made, can_be_origin: true }
    }
}

impl Start {
    /// `None` for a parameter.
    pub fn label(self) -> Option<Label> {
        match self {
            Self::Parameter(_) => None,
            Self::Instruction(at) | Self::Caught(at) | Self::Condition(at) | Self::Counter(at) => Some(at),
        }
    }
}

impl Sink {
    /// As stored data names it.
    pub fn operand_at(&self, flow: &Flow) -> OperandAt {
        OperandAt { offset: flow.method.offset(self.at), operand: self.operand }
    }
}

impl Node {
    /// The nodes whose values it can have.
    pub fn inputs(&self) -> SmallVec<[NodeIndex; 2]> {
        match self {
            Self::Source(_) => SmallVec::new(),
            Self::Load { stores, .. } => stores.iter().map(|stored| stored.value).collect(),
            Self::Join { inputs, .. } => inputs.iter().map(|&(_, input)| input).collect(),
            Self::OrElse { given, default, .. } => SmallVec::from([*given, *default]),
        }
    }
}

impl Values {
    pub fn sources_of(&self, node: NodeIndex) -> &[SourceIndex] {
        &self.sources_of_node[node]
    }

    /// The source of a node that has only one.
    pub fn only_source(&self, node: NodeIndex) -> Option<SourceIndex> {
        if let [only] = self.sources_of_node[node][..] { Some(only) } else { None }
    }

    /// The slots of the stack from a sink's operand to the top.
    pub(crate) fn slots_from_operand(&self, sink: &Sink) -> usize {
        self.operands[sink.at]
            .iter()
            .skip(sink.operand.into())
            .map(|operand| usize::from(operand.slots))
            .sum()
    }

    /// The source that is the result of an instruction.
    pub(super) fn made_at(&self, at: Label) -> Option<SourceIndex> {
        self.only_source(self.results[at]?)
    }

    pub(super) fn kind_made_at(&self, at: Label) -> Option<SourceKind> {
        Some(self.ends.sources[self.made_at(at)?].kind)
    }

    /// Whether a node can only be the method's `this`.
    pub(super) fn is_this(&self, flow: &Flow, node: NodeIndex) -> bool {
        !flow.method.is_static() && self.only_source(node) == Some(SourceIndex::new(0))
    }
}
