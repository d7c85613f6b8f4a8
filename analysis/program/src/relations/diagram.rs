//! Which classes of a project depend on which.

use std::sync::Arc;

use ducat_classfile::display;
use ducat_method::Class;
use ducat_method::relations::Access;
use ducat_method::source_names::{name_in_source, name_of_callee};
use ducat_method::statements::Statement;
use petgraph::graph::DiGraph;

/// How the classes that a variable can hold are found, from the roughest to the most precise.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Analysis {
    /// Class hierarchy analysis.
    Cha,
    /// Rapid type analysis.
    Rta,
    /// Points-to analysis without contexts.
    Andersen,
    /// Object-sensitive points-to analysis.
    #[default]
    Object,
}

/// A position in [`Diagram::classes`].
pub type ClassIndex = usize;

/// The kinds of edge, from the strongest to the weakest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Inheritance,
    /// The class creates objects of the other.
    Aggregation,
    /// The class uses a member of the other, or gets one of its objects as a parameter.
    Association,
}

/// The statement that makes an edge, in the class that the edge leaves.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EdgeStatement {
    /// The position of its method in the class file.
    pub method_index: u16,
    /// The offset of the first copy, if the compiler made several.
    pub offset: u16,
    pub method: String,
    pub descriptor: String,
    /// 0 if the class has no lines.
    pub line: u16,
    pub access: Access,
    /// The name of the method or field that it uses. Empty for `new`.
    pub member: String,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge {
    pub from: ClassIndex,
    pub to: ClassIndex,
    pub kind: Kind,
    /// The statement that makes the edge. Inheritance, a parameter and generated code have none.
    pub site: Option<Arc<EdgeStatement>>,
}

#[derive(Debug, Clone, Default)]
pub struct Diagram {
    /// Dotted names, in order.
    pub classes: Vec<String>,
    /// The extended diagram, in order: one edge for each statement and each class that it can meet.
    pub edges: Vec<Edge>,
    /// The analysis that made it, which is not the one asked for if that passed its budget.
    pub analysis: Analysis,
    /// How many methods had more calls than they may have contexts, so that the rest share one.
    pub crowded_methods: usize,
    /// Whether the libraries in jars were too large to read, and are modelled from their signatures.
    pub modelled_libraries: bool,
    /// What was missing or approximated, in sentences.
    pub warnings: Vec<String>,
}

impl Analysis {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cha => "cha",
            Self::Rta => "rta",
            Self::Andersen => "andersen",
            Self::Object => "object",
        }
    }
}

impl EdgeStatement {
    pub fn of(class: &Class, statement: &Statement) -> Self {
        let method = &class.file.methods[statement.method];
        Self {
            method_index: statement.method as u16,
            offset: statement.at.offset,
            method: name_in_source(class, statement.method),
            descriptor: display(method.descriptor).into(),
            line: statement.at.line,
            access: statement.access,
            member: if statement.member.is_method() {
                name_of_callee(class.language, statement.member.name)
            } else {
                display(statement.member.name).into()
            },
        }
    }
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Inheritance => "inheritance",
            Self::Aggregation => "aggregation",
            Self::Association => "association",
        }
    }
}

impl Edge {
    /// The edge to show for a [plain edge](Diagram::plain_edges). A statement explains more than a parameter does.
    pub fn representative(edges: &[Self]) -> &Self {
        edges.iter().find(|edge| edge.site.is_some()).unwrap_or(&edges[0])
    }
}

impl Diagram {
    pub fn index_of(&self, class: &str) -> Option<ClassIndex> {
        self.classes.binary_search_by(|name| name.as_str().cmp(class)).ok()
    }

    /// The plain diagram: the extended edges, in groups with the same ends and kind.
    pub fn plain_edges(&self) -> impl Iterator<Item = &[Edge]> {
        self.edges.chunk_by(|one, other| (one.from, one.to, one.kind) == (other.from, other.to, other.kind))
    }
}

/// Some edges as a graph whose nodes have the indices of the classes.
pub(super) fn class_graph<'d>(
    class_count: usize,
    edges: impl Iterator<Item = &'d Edge>,
) -> DiGraph<(), (), usize> {
    let mut graph = DiGraph::default();
    for _ in 0..class_count {
        graph.add_node(());
    }
    graph.extend_with_edges(edges.map(|edge| (edge.from, edge.to)));
    graph
}
