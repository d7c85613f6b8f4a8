//! A method's def-use graph: its blocks, with the definitions and c-uses in them and the p-uses on the edges.
//!
//! The graphs of a class join those of its methods by their calls. `method_graph`, `joined` and `call_graph` build a
//! [`Graph`], and `draw` and `json` write one.

mod call_graph;
mod draw;
pub mod escape_graph;
mod joined;
mod json;
mod labels;
mod method_coverage;
mod method_graph;
mod order;
mod segments;
mod unit_calls;

use ducat_coverage::wording::signature;
use ducat_coverage::{ClassReport, MethodReport, Pair, Status};

use crate::target::Member;

/// A larger graph is not laid out: the time that takes can grow with the square of its size.
const MAX_DRAWN_NODES: usize = 1000;

pub struct Graph<'r> {
    kind: GraphKind,
    class: &'r ClassReport,
    /// `None` if it is about the whole class.
    method: Option<&'r MethodReport>,
    /// The methods that it has nodes of.
    methods: Vec<NamedMethod<'r>>,
    /// In a flow graph the entry, then the blocks in code order. The first is always where control starts.
    nodes: Vec<Node<'r>>,
    edges: Vec<Edge<'r>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum GraphKind {
    /// One method.
    Flow,
    /// A method, and what it calls within its unit.
    Interprocedural,
    /// A class, whose public methods are called in any order after a constructor.
    Framed,
    /// One node for each method.
    Calls,
}

struct NamedMethod<'r> {
    class: &'r ClassReport,
    method: &'r MethodReport,
    /// What its nodes call it. The only method of a flow graph has an empty name.
    name: String,
}

struct Node<'r> {
    kind: NodeKind,
    /// An index into [`Graph::methods`].
    method: Option<usize>,
    /// The offset of its first instruction. Only a block has one.
    offset: Option<u16>,
    /// In ascending order.
    lines: Vec<u16>,
    /// `None` if the report does not tell.
    status: Option<Status>,
    /// In code order.
    accesses: Vec<Access<'r>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum NodeKind {
    Entry,
    /// A basic block, or in a joined graph the part of one between two calls.
    Block,
    Exit,
    Method,
    /// A part of the *frame*, the driver that stands for all callers of a class, by its name.
    Frame(&'static str),
}

struct Edge<'r> {
    from: usize,
    to: usize,
    kind: EdgeKind,
    /// The outcome of a branch, or what a handler catches.
    label: String,
    /// Only a branch has one.
    status: Option<Status>,
    p_uses: Vec<Access<'r>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum EdgeKind {
    Next,
    Branch,
    Exception,
    Call,
    Return,
}

/// A definition or a use.
struct Access<'r> {
    variable: String,
    line: u16,
    /// The pairs that end at a use. A definition has none.
    pairs: Vec<Pair<'r>>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{method} has no graph, because {reason}. ducat report lists the methods that are measured.")]
    NotAnalysed { method: String, reason: String },
    #[error(
        "{method} has {nodes} blocks, and ducat lays out at most {MAX_DRAWN_NODES}. Graphviz can, from ducat graph --format dot."
    )]
    MethodTooLarge { method: String, nodes: usize },
    #[error(
        "{graph} has {nodes} nodes, and ducat lays out at most {MAX_DRAWN_NODES}. Name one method, use --kind calls, or give Graphviz the output of --format dot."
    )]
    JoinedTooLarge { graph: String, nodes: usize },
}

impl Error {
    fn not_analysed(class: &ClassReport, method: Option<&MethodReport>) -> Self {
        Self::NotAnalysed {
            method: method.map_or(class.name_in_source().into(), |method| signature(class, method)),
            reason: method.and_then(MethodReport::reason).unwrap_or("its code cannot be read").into(),
        }
    }
}

impl<'r> Graph<'r> {
    fn empty(kind: GraphKind, class: &'r ClassReport, method: Option<&'r MethodReport>) -> Self {
        Self { kind, class, method, methods: Vec::new(), nodes: Vec::new(), edges: Vec::new() }
    }

    /// Adds a node, and gives its index.
    fn add_node(&mut self, node: Node<'r>) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// Adds a part of the frame, and gives its index.
    fn add_frame_node(&mut self, name: &'static str) -> usize {
        self.add_node(Node::new(NodeKind::Frame(name), None))
    }

    /// Adds an edge without a label.
    fn add_edge(&mut self, from: usize, to: usize, kind: EdgeKind) {
        self.edges.push(Edge::new(from, to, kind, String::new()));
    }

    /// The method or the class that it is about.
    fn subject(&self) -> String {
        match self.method {
            Some(method) => signature(self.class, method),
            None => crate::simple_name(self.class),
        }
    }

    /// The method that a node is part of. The frame is part of none.
    fn method_of(&self, node: usize) -> Option<&NamedMethod<'r>> {
        Some(&self.methods[self.nodes[node].method?])
    }
}

impl GraphKind {
    fn name(self) -> &'static str {
        match self {
            Self::Flow => "flow",
            Self::Interprocedural => "interprocedural",
            Self::Framed => "framed",
            Self::Calls => "calls",
        }
    }
}

impl<'r> NamedMethod<'r> {
    fn member(&self) -> Member<'r> {
        (self.class, self.method)
    }
}

impl Node<'_> {
    fn new(kind: NodeKind, method: Option<usize>) -> Self {
        Self { kind, method, offset: None, lines: Vec::new(), status: None, accesses: Vec::new() }
    }
}

impl Edge<'_> {
    fn new(from: usize, to: usize, kind: EdgeKind, label: String) -> Self {
        Self { from, to, kind, label, status: None, p_uses: Vec::new() }
    }
}

impl EdgeKind {
    fn name(self) -> &'static str {
        match self {
            Self::Next => "next",
            Self::Branch => "branch",
            Self::Exception => "exception",
            Self::Call => "call",
            Self::Return => "return",
        }
    }
}

impl Access<'_> {
    fn definition(variable: &str, line: u16) -> Self {
        Self { variable: variable.into(), line, pairs: Vec::new() }
    }

    fn is_definition(&self) -> bool {
        self.pairs.is_empty()
    }
}
