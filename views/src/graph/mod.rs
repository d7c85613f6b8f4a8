//! A method's def-use graph: its blocks, with the definitions and c-uses in them and the p-uses on the edges.

mod build;
mod dot;
mod json;
mod layers;
mod layout;
mod rows;
mod shown;
mod svg;

use ducat_collector::Coverage;
use ducat_report::text::signature;
use ducat_report::{ClassReport, MethodReport, PairReport, Status};

pub(crate) use svg::STYLE;

use crate::paths;
use crate::target::Member;

/// A larger graph is not laid out: the time that takes can grow with the square of its size.
pub const MAX_DRAWN_NODES: usize = 1000;

pub struct Graph<'r> {
    class: &'r ClassReport,
    method: &'r MethodReport,
    /// The entry, then the blocks in code order.
    nodes: Vec<Node<'r>>,
    links: Vec<Link<'r>>,
}

#[derive(Default)]
struct Node<'r> {
    /// That of its first instruction. The entry has none.
    offset: Option<u16>,
    /// In ascending order.
    lines: Vec<u16>,
    /// `None` if the report does not tell.
    status: Option<Status>,
    /// In code order.
    accesses: Vec<Access<'r>>,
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
}

struct Access<'r> {
    variable: String,
    line: u16,
    /// The pairs that end at a use. A definition has none.
    pairs: Vec<&'r PairReport>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{method} has no graph, because {reason}. ducat report lists the methods that are measured.")]
    NotAnalysed { method: String, reason: String },
    #[error(
        "{method} has {nodes} blocks, and ducat lays out at most {MAX_DRAWN_NODES}. Graphviz can, from ducat graph --format dot."
    )]
    TooLarge { method: String, nodes: usize },
}

impl<'r> Graph<'r> {
    pub fn of((class, method): Member<'r>, coverage: &Coverage) -> Result<Self, Error> {
        let parsed = class.parse(crate::bytes_of(coverage, class));
        let flow = parsed.as_ref().and_then(|parsed| paths::flow_of(parsed, method));
        flow.map(|flow| Self::of_flow(&flow, class, method)).ok_or_else(|| Error::NotAnalysed {
            method: signature(class, method),
            reason: method.reason().unwrap_or("its code cannot be read").into(),
        })
    }
}

impl LinkKind {
    fn name(self) -> &'static str {
        match self {
            Self::Next => "next",
            Self::Branch => "branch",
            Self::Exception => "exception",
        }
    }
}
