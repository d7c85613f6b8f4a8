//! The diagram as `assets/relations.js` reads it.

use std::collections::BTreeMap;

use ducat_classfile::descriptor::parameter_names;
use ducat_coverage::scopes::relation::{StatementEdges, describe};
use ducat_coverage::{Count, Report};
use ducat_program::relations::{ClassIndex, Diagram, EdgeStatement, Kind};
use ducat_text::printable;
use serde::Serialize;

use crate::html::names;
use crate::html::page::Page;
use crate::relations::{Packages, View, split_package};
use crate::source::SourceText;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct DiagramData {
    has_coverage: bool,
    is_extended: bool,
    packages: Vec<String>,
    /// What the names of all packages start with.
    prefix: String,
    classes: Vec<Class>,
    /// From, to, kind, and how many of its statements are covered and counted.
    links: Vec<(ClassIndex, ClassIndex, &'static str, u64, u64)>,
}

#[derive(Serialize)]
struct Class {
    name: String,
    package: usize,
    /// In a site, the file of its source's page, and its name there.
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<(String, String)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    methods: Vec<Method>,
}

#[derive(Serialize)]
struct Method {
    name: String,
    statements: Vec<Statement>,
}

#[derive(Serialize)]
struct Statement {
    line: u16,
    text: String,
    /// That line of the source.
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<String>,
    /// The classes for each outcome.
    #[serde(flatten)]
    targets: BTreeMap<&'static str, Vec<ClassIndex>>,
}

/// The statements behind each plain edge, by its ends and its kind.
type Links = BTreeMap<(ClassIndex, ClassIndex, Kind), Count>;

impl DiagramData {
    pub fn of_diagram(view: &View) -> Self {
        let mut links = Links::new();
        let mut targets = BTreeMap::<ClassIndex, BTreeMap<&EdgeStatement, Vec<ClassIndex>>>::new();
        for edge in &view.diagram.edges {
            let count = links.entry((edge.from, edge.to, edge.kind)).or_default();
            if let Some(statement) = &edge.site
                && view.is_extended
            {
                count.total += 1;
                targets.entry(edge.from).or_default().entry(statement).or_default().push(edge.to);
            }
        }
        let mut data = Self { is_extended: view.is_extended, ..Self::new(view.diagram, links) };
        for (class, statements) in targets {
            let statements = Vec::from_iter(statements);
            for of_method in
                statements.chunk_by(|(one, _), (other, _)| one.method_index == other.method_index)
            {
                let (first, _) = of_method[0];
                let predicted = of_method.iter().map(|(statement, targets)| {
                    Statement::new(statement, None, [("possible", targets.clone())].into())
                });
                data.classes[class].methods.push(Method::new(first, predicted.collect()));
            }
        }
        data
    }

    pub fn of_report(report: &Report, diagram: &Diagram) -> Self {
        let mut links = Links::new();
        let mut methods = BTreeMap::<_, Vec<_>>::new();
        for class in &report.classes {
            let Some(from) = diagram.index_of(&class.name) else { continue };
            let methods = methods.entry(from).or_default();
            let source = SourceText::of(&[class]);
            for method in &class.methods {
                for (requirement, edge) in method.statements().flat_map(StatementEdges::edges) {
                    let count = links.entry((from, edge.to, edge.kind)).or_default();
                    count.covered += u64::from(requirement.is_covered());
                    count.total += u64::from(requirement.status.counts());
                }
                if let Some(first) = method.statements().next() {
                    let measured =
                        method.statements().map(|edges| Statement::measured(edges, source.as_ref()));
                    methods.push(Method::new(first.statement, measured.collect()));
                }
            }
        }
        // An interface has no code, and so is in no report.
        let is_shown = |class| methods.contains_key(&class) || report.diff.is_none();
        for edge in diagram.edges.iter().filter(|edge| edge.site.is_none() && is_shown(edge.from)) {
            links.entry((edge.from, edge.to, edge.kind)).or_default();
        }
        let mut data = Self { has_coverage: true, is_extended: true, ..Self::new(diagram, links) };
        for (class, methods) in methods {
            data.classes[class].methods = methods;
        }
        for page in Page::all(report) {
            for class in &page.classes {
                if let Some(index) = diagram.index_of(&class.name) {
                    data.classes[index].page = Some((page.file(), names::of_class(class)));
                }
            }
        }
        data
    }

    fn new(diagram: &Diagram, links: Links) -> Self {
        let packages = Packages::of(diagram);
        let class = |(name, package): (&String, _)| Class {
            name: printable(split_package(name).1),
            package,
            page: None,
            methods: Vec::new(),
        };
        Self {
            has_coverage: false,
            is_extended: false,
            prefix: printable(packages.common_prefix()),
            packages: packages.names.into_iter().map(printable).collect(),
            classes: diagram.classes.iter().zip(packages.of_class).map(class).collect(),
            links: links
                .into_iter()
                .map(|((from, to, kind), Count { covered, total })| (from, to, kind.name(), covered, total))
                .collect(),
        }
    }
}

impl Method {
    fn new(statement: &EdgeStatement, statements: Vec<Statement>) -> Self {
        let parameters = parameter_names(statement.descriptor.as_bytes()).join(", ");
        Self { name: printable(&format!("{}({parameters})", statement.method)), statements }
    }
}

impl Statement {
    fn new(
        statement: &EdgeStatement,
        code: Option<String>,
        targets: BTreeMap<&'static str, Vec<ClassIndex>>,
    ) -> Self {
        Self { line: statement.line, text: printable(describe(statement).as_str()), code, targets }
    }

    fn measured(edges: StatementEdges, source: Option<&SourceText>) -> Self {
        let statement = edges.statement;
        let mut targets = BTreeMap::<_, Vec<_>>::new();
        for (requirement, edge) in edges.edges() {
            let is_surprise = !requirement.is_predicted() && requirement.status.counts();
            targets
                .entry(if is_surprise { "unpredicted" } else { requirement.status.name() })
                .or_default()
                .push(edge.to);
        }
        let code = source.and_then(|source| Some(source.text[source.code_on(statement.line.into())?].into()));
        Self::new(statement, code, targets)
    }
}
