//! The diagram as `assets/relations.js` reads it.

use std::collections::BTreeMap;

use ducat_classfile::descriptor::parameter_names;
use ducat_coverage::scopes::relation::{StatementEdges, describe};
use ducat_coverage::{Report, Status};
use ducat_program::relations::{ClassIndex, Diagram, Kind, Site as EdgeStatement};
use ducat_text::printable;
use serde::Serialize;

use crate::relations::{Packages, View, split_package};
use crate::source::Source;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Data {
    has_coverage: bool,
    is_extended: bool,
    packages: Vec<String>,
    /// What they all start with.
    prefix: String,
    classes: Vec<Class>,
    /// From, to, kind, and how many of its statements are covered and counted.
    links: Vec<(ClassIndex, ClassIndex, &'static str, u32, u32)>,
}

#[derive(Serialize)]
struct Class {
    name: String,
    package: usize,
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

type Links = BTreeMap<(ClassIndex, ClassIndex, Kind), (u32, u32)>;

impl Data {
    pub fn of_diagram(view: &View) -> Self {
        let mut links = Links::new();
        let mut sites = BTreeMap::<_, BTreeMap<&EdgeStatement, Vec<_>>>::new();
        for edge in &view.diagram.edges {
            let (_, statements) = links.entry((edge.from, edge.to, edge.kind)).or_default();
            if let Some(site) = edge.site.as_deref().filter(|_| view.is_extended) {
                *statements += 1;
                sites.entry(edge.from).or_default().entry(site).or_default().push(edge.to);
            }
        }
        let mut data = Self { is_extended: view.is_extended, ..Self::new(view.diagram, links) };
        for (class, sites) in sites {
            for sites in
                Vec::from_iter(sites).chunk_by(|one, other| one.0.method_index == other.0.method_index)
            {
                let of_site = |(site, targets): &(&EdgeStatement, Vec<_>)| {
                    Statement::new(site, None, [("possible", targets.clone())].into())
                };
                data.classes[class]
                    .methods
                    .push(Method::new(sites[0].0, sites.iter().map(of_site).collect()));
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
            let source = Source::of(&[class]);
            for method in &class.methods {
                for (requirement, edge) in method.statements().flat_map(StatementEdges::edges) {
                    let (covered, total) = links.entry((from, edge.to, edge.kind)).or_default();
                    *covered += u32::from(requirement.status == Status::Covered);
                    *total += u32::from(requirement.status.counts());
                }
                let statements = method.statements().map(|edges| Statement::measured(edges, source.as_ref()));
                methods.extend(
                    method
                        .statements()
                        .next()
                        .map(|first| Method::new(first.statement, statements.collect())),
                );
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
        data
    }

    fn new(diagram: &Diagram, links: Links) -> Self {
        let packages = Packages::of(diagram);
        let class = |(name, package): (&String, _)| Class {
            name: printable(split_package(name).1),
            package,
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
                .map(|((from, to, kind), (covered, total))| (from, to, kind.name(), covered, total))
                .collect(),
        }
    }
}

impl Method {
    fn new(site: &EdgeStatement, statements: Vec<Statement>) -> Self {
        let parameters = parameter_names(site.descriptor.as_bytes()).join(", ");
        Self { name: printable(&format!("{}({parameters})", site.method)), statements }
    }
}

impl Statement {
    fn new(
        site: &EdgeStatement,
        code: Option<String>,
        targets: BTreeMap<&'static str, Vec<ClassIndex>>,
    ) -> Self {
        Self { line: site.line, text: printable(describe(site).as_str()), code, targets }
    }

    fn measured(edges: StatementEdges, source: Option<&Source>) -> Self {
        let site = edges.statement;
        let mut targets = BTreeMap::<_, Vec<_>>::new();
        for (requirement, edge) in edges.edges() {
            let is_surprise = !requirement.is_predicted() && requirement.status.counts();
            targets
                .entry(if is_surprise { "unpredicted" } else { requirement.status.name() })
                .or_default()
                .push(edge.to);
        }
        let code = source.and_then(|it| Some(it.text[it.code_on(site.line.into())?].into()));
        Self::new(site, code, targets)
    }
}
