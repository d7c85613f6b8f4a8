//! Builds the reference tracer, and holds what it saw against a report.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use super::{
    Class, Jdk, Method, Pair, Report, Run, Sandbox, cached, compiled_tool, files_under, maven, repository,
};

pub const ASM: [&str; 3] =
    ["org.ow2.asm:asm:9.11.1", "org.ow2.asm:asm-tree:9.11.1", "org.ow2.asm:asm-analysis:9.11.1"];

/// A JVM that runs under [`option`].
pub fn java(sandbox: &Sandbox, scope: &str, traces: &str) -> Command {
    let mut java = sandbox.short_lived_java();
    java.arg(option(sandbox, scope, traces));
    java
}

/// The option that traces the sandbox's `classes` into its folder `traces`.
pub fn option(sandbox: &Sandbox, scope: &str, traces: &str) -> String {
    let classes = sandbox.path("classes");
    let traces = sandbox.path(traces);
    let libraries = maven::jars(&ASM);
    let compiled = compiled_tool("tests/tracer/src", &libraries);
    let folder = cached(&format!("tracer of {}", compiled.display()), |folder| {
        for (coordinates, library) in ASM.iter().zip(&libraries) {
            fs::copy(library, folder.join(format!("{}.jar", coordinates.split(':').nth(1).unwrap())))
                .unwrap();
        }
        let mut jar = Jdk::default().tool("jar");
        jar.arg("cfm").arg(folder.join("tracer.jar")).arg(repository("tests/tracer/MANIFEST.MF"));
        jar.arg("-C").arg(&compiled).arg(".").run().succeeds();
    });
    fs::create_dir_all(&traces).unwrap();
    format!(
        "-javaagent:{}={}",
        folder.join("tracer.jar").display(),
        super::path_list(&[classes, traces, scope.into()])
    )
}

/// Covered pairs and lines, each as a line of text.
#[derive(Debug, Default)]
pub struct Observed {
    pub pairs: BTreeSet<String>,
    pub lines: BTreeSet<String>,
    /// The tracer has them in class scope only.
    edges: BTreeSet<Edge>,
}

/// One outcome of a p-use.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    pair: String,
    /// The class and line of the use.
    place: (String, u32),
    /// The method and offset of the jump, which a report does not give.
    jump: Option<(String, u32)>,
    target: u32,
}

impl Observed {
    pub fn by_tracer(traces: &Path) -> Self {
        let mut observed = Self::default();
        for trace in files_under(traces, "tsv") {
            for record in fs::read_to_string(trace).unwrap().lines() {
                observed.add(record);
            }
        }
        observed
    }

    fn add(&mut self, record: &str) {
        let columns: Vec<_> = record.split('\t').collect();
        let pair = |kind| pair(columns[1], &columns[2..5], &columns[5..8], kind);
        match columns[..] {
            ["pair", _, _, _, _, _, _, _, kind] => self.pairs.insert(pair(kind)),
            ["edge", _, _, _, _, class, method, line, jump, target] => self.edges.insert(Edge {
                pair: pair("p-use"),
                place: (class.into(), line.parse().unwrap()),
                jump: Some((format!("{class} {method}"), jump.parse().unwrap())),
                target: target.parse().unwrap(),
            }),
            ["line", class, method, line] => self.lines.insert(format!("{class} {method} {line}")),
            ["flow" | "optional", ..] => false,
            _ => panic!("the tracer wrote: {record}"),
        };
    }

    pub fn by_ducat(report: &Report) -> Self {
        let mut observed = Self::default();
        for (class, method) in report.methods() {
            let name = qualified(class, method);
            observed.lines.extend(method.lines.covered.iter().map(|line| format!("{name} {line}")));
            for covered in method.pairs.iter().filter(|pair| pair.is_covered()) {
                let pair = reported_pair(class, method, covered);
                observed.edges.extend(covered.target.as_ref().map(|target| Edge {
                    pair: pair.clone(),
                    place: (class.name.clone(), covered.r#use.line_in_class()),
                    jump: None,
                    target: target.offset.unwrap(),
                }));
                observed.pairs.insert(pair);
            }
        }
        observed
    }
}

fn qualified(class: &Class, method: &Method) -> String {
    format!("{} {}{}", class.name, method.name, method.descriptor)
}

fn reported_pair(class: &Class, method: &Method, reported: &Pair) -> String {
    let variable = match &reported.field {
        Some(field) if reported.variable.starts_with("this.") => format!("{field} of this"),
        Some(field) => field.clone(),
        None => reported.variable.clone(),
    };
    let signature = format!("{}{}", method.name, method.descriptor);
    let def_signature = reported.def.method.as_ref().map_or(signature.clone(), |name| {
        format!("{name}{}", reported.def.descriptor.as_deref().unwrap_or_default())
    });
    let def_line = match &reported.def {
        def if def.default => "default".into(),
        def if def.entry => "entry".into(),
        def => def.line.to_string(),
    };
    let def = [reported.def.class.as_ref().unwrap_or(&class.name).as_str(), &def_signature, &def_line];
    pair(
        &variable,
        &def,
        &[&class.name, &signature, &reported.r#use.line_in_class().to_string()],
        &reported.kind,
    )
}

/// Each end is a class, a method and a line. Constructors share their field initialisers, which ducat
/// lists under the first.
fn pair(variable: &str, def: &[&str], read: &[&str], kind: &str) -> String {
    let end = |end: &[&str]| {
        let initialiser = ["<init>", "<clinit>"].into_iter().find(|name| end[1].starts_with(name));
        format!("{} {} {}", end[0], initialiser.unwrap_or(end[1]), end[2])
    };
    format!("{variable}: {} -> {} {kind}", end(def), end(read))
}

fn differences(measured: &BTreeSet<String>, traced: &BTreeSet<String>) -> Vec<String> {
    let extra = measured.difference(traced).map(|item| format!("only ducat: {item}"));
    extra.chain(traced.difference(measured).map(|item| format!("only the tracer: {item}"))).collect()
}

/// Compares pairs, and the outcomes of p-uses. Outcomes are told apart by offset, so they are not compared
/// on a line where the report lacks a jump that ran: a copy of a `finally` block, say.
pub fn disagreements_in_class_scope(report: &Report, traced: &Observed) -> Vec<String> {
    let measured = Observed::by_ducat(report);
    let mut decisions = BTreeSet::new();
    for (class, method) in report.methods() {
        let offsets = method.branches.iter().map(|branch| branch.decision.offset.unwrap());
        decisions.extend(offsets.map(|offset| (qualified(class, method), offset)));
    }
    let is_hidden = |edge: &&Edge| !decisions.contains(edge.jump.as_ref().unwrap());
    let blurred: BTreeSet<_> = traced.edges.iter().filter(is_hidden).map(|edge| &edge.place).collect();
    let [measured_edges, traced_edges] = [&measured, traced].map(|observed| {
        let sharp = observed.edges.iter().filter(|edge| !blurred.contains(&edge.place));
        sharp.map(|edge| format!("{} to offset {}", edge.pair, edge.target)).collect::<BTreeSet<_>>()
    });
    assert!(traced_edges.len() * 4 >= traced.edges.len() * 3, "too few outcomes can be compared");
    [differences(&measured.pairs, &traced.pairs), differences(&measured_edges, &traced_edges)].concat()
}

/// The tracer also sees lines of generated code, so only lines that the report has are compared.
pub fn disagreements(report: &Report, traced: &Observed) -> Vec<String> {
    let measured = Observed::by_ducat(report);
    assert!(!traced.lines.is_empty(), "the tracer saw nothing");
    let mut found = differences(&measured.pairs, &traced.pairs);
    found.extend(measured.lines.difference(&traced.lines).map(|line| format!("only ducat: line {line}")));
    for (class, method) in report.methods() {
        let missed = method
            .lines
            .missed
            .iter()
            .map(|line| format!("{} {}{} {line}", class.name, method.name, method.descriptor));
        found.extend(
            missed
                .filter(|line| traced.lines.contains(line))
                .map(|line| format!("only the tracer: line {line}")),
        );
    }
    found
}
