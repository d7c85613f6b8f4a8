//! A method's def-use graph: its blocks, with the definitions and c-uses in them and the p-uses on the edges.
//!
//! The graphs of a class join those of its methods by their calls.

mod build;
mod calls;
mod draw;
pub mod escape_graph;
mod joined;
mod json;
mod order;
mod rows;
mod shown;

use ducat_coverage::wording::signature;
use ducat_coverage::{ClassReport, MethodReport, Pair, Status};
use ducat_data::ExecutionData;
use ducat_method::Flow;

use crate::target::Member;
use crate::witness::OutlinedReport;

/// A larger graph is not laid out: the time that takes can grow with the square of its size.
pub const MAX_DRAWN_NODES: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// One method.
    Flow,
    /// A method, and what it calls within its unit.
    Interprocedural,
    /// A class, whose public methods are called in any order after a constructor.
    Framed,
    /// One node for each method.
    Calls,
}

pub struct Graph<'r> {
    kind: Kind,
    class: &'r ClassReport,
    /// `None` if it is about the whole class.
    method: Option<&'r MethodReport>,
    /// Those that it has nodes of, with their names. A flow graph needs no name.
    methods: Vec<(Member<'r>, String)>,
    /// In a flow graph the entry, then the blocks in code order. The first is always where control starts.
    nodes: Vec<Node<'r>>,
    links: Vec<Link<'r>>,
}

#[derive(Default)]
struct Node<'r> {
    role: Role,
    /// An index into [`Graph::methods`].
    method: Option<usize>,
    /// That of its first instruction. Only a block has one.
    offset: Option<u16>,
    /// In ascending order.
    lines: Vec<u16>,
    /// `None` if the report does not tell.
    status: Option<Status>,
    /// In code order.
    accesses: Vec<Access<'r>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
enum Role {
    Entry,
    /// A call within the unit also ends one.
    #[default]
    Block,
    Exit,
    Method,
    /// A part of the driver that stands for all callers, by its name.
    Frame(&'static str),
}

struct Link<'r> {
    from: usize,
    to: usize,
    kind: LinkKind,
    /// The outcome of a branch, or what a handler catches.
    label: String,
    /// Only a branch has one.
    status: Option<Status>,
    reads: Vec<Access<'r>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum LinkKind {
    Next,
    Branch,
    Exception,
    Call,
    Return,
}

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
    TooLarge { method: String, nodes: usize },
    #[error(
        "{graph} has {nodes} nodes, and ducat lays out at most {MAX_DRAWN_NODES}. Name one method, use --kind calls, or give Graphviz the output of --format dot."
    )]
    TooWide { graph: String, nodes: usize },
}

impl<'r> Graph<'r> {
    pub fn of(member: Member<'r>, data: &ExecutionData) -> Result<Self, Error> {
        Self::analysed(member, member.1.index, data, |flow| Self::of_flow(flow, member, None))
    }

    /// The same in class scope, with the writes to the fields of other objects.
    pub fn flow(outlined: &OutlinedReport, member: Member<'r>) -> Result<Self, Error> {
        Self::analysed(member, member.1.index, outlined.data, |flow| {
            Self::of_flow(flow, member, Some(outlined))
        })
    }

    /// `code` is a position in the class file.
    fn analysed<T>(
        (class, method): Member,
        code: usize,
        data: &ExecutionData,
        work: impl FnOnce(&Flow) -> T,
    ) -> Result<T, Error> {
        let parsed = class.parse(data.bytes_of(class.id));
        let flow = parsed.as_ref().and_then(|parsed| Flow::of(parsed, parsed.file.methods.get(code)?).ok());
        flow.as_ref().map(work).ok_or_else(|| not_analysed(class, Some(method)))
    }

    fn empty(kind: Kind, class: &'r ClassReport, method: Option<&'r MethodReport>) -> Self {
        Self { kind, class, method, methods: Vec::new(), nodes: Vec::new(), links: Vec::new() }
    }

    /// Gives its index.
    fn add(&mut self, role: Role, method: Option<usize>) -> usize {
        self.nodes.push(Node { role, method, ..Node::default() });
        self.nodes.len() - 1
    }

    fn join(&mut self, from: usize, to: usize, kind: LinkKind) {
        self.links.push(Link::new(from, to, kind, String::new()));
    }

    /// The method or the class that it is about.
    fn subject(&self) -> String {
        self.method
            .map_or_else(|| crate::simple_name(self.class).into(), |method| signature(self.class, method))
    }

    /// As in "Framed graph of Cart".
    fn title(&self) -> String {
        let kind = match self.kind {
            Kind::Flow => "Def-use",
            Kind::Interprocedural => "Interprocedural",
            Kind::Framed => "Framed",
            Kind::Calls => "Call",
        };
        format!("{kind} graph of {}", self.subject())
    }

    fn member_at(&self, node: usize) -> Option<Member<'r>> {
        Some(self.methods[self.nodes[node].method?].0)
    }
}

fn not_analysed(class: &ClassReport, method: Option<&MethodReport>) -> Error {
    Error::NotAnalysed {
        method: method.map_or(class.name.clone(), |method| signature(class, method)),
        reason: method.and_then(MethodReport::reason).unwrap_or("its code cannot be read").into(),
    }
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Flow => "flow",
            Self::Interprocedural => "interprocedural",
            Self::Framed => "framed",
            Self::Calls => "calls",
        }
    }
}

impl Link<'_> {
    fn new(from: usize, to: usize, kind: LinkKind, label: String) -> Self {
        Self { from, to, kind, label, status: None, reads: Vec::new() }
    }
}

impl LinkKind {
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
