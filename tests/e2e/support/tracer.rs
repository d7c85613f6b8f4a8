//! Builds the reference tracer, and holds what it saw against a report.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::{Jdk, Report, Run, cached, compiled_tool, files_under, maven, repository};

pub const ASM: [&str; 3] =
    ["org.ow2.asm:asm:9.11.1", "org.ow2.asm:asm-tree:9.11.1", "org.ow2.asm:asm-analysis:9.11.1"];

/// The option that traces the classes under `classes` into the folder `traces`.
pub fn option(classes: &Path, traces: &Path) -> String {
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
    fs::create_dir_all(traces).unwrap();
    format!(
        "-javaagent:{}={}",
        folder.join("tracer.jar").display(),
        super::path_list(&[classes.into(), traces.into()])
    )
}

/// Covered pairs and lines, each as a line of text.
#[derive(Debug, Default)]
pub struct Observed {
    pub pairs: BTreeSet<String>,
    pub lines: BTreeSet<String>,
}

impl Observed {
    pub fn by_tracer(traces: &Path) -> Self {
        let mut observed = Self::default();
        for trace in files_under(traces, "tsv") {
            for record in fs::read_to_string(trace).unwrap().lines() {
                match record.split('\t').collect::<Vec<_>>()[..] {
                    ["pair", class, method, variable, def, read, kind] => {
                        observed.pairs.insert(pair(class, method, variable, def, read, kind))
                    }
                    ["line", class, method, line] => {
                        observed.lines.insert(format!("{class} {method} {line}"))
                    }
                    _ => panic!("the tracer wrote: {record}"),
                };
            }
        }
        observed
    }

    pub fn by_ducat(report: &Report) -> Self {
        let mut observed = Self::default();
        for (class, method) in report.methods() {
            let (class, signature) = (&class.name, format!("{}{}", method.name, method.descriptor));
            observed
                .lines
                .extend(method.lines.covered.iter().map(|line| format!("{class} {signature} {line}")));
            observed.pairs.extend(method.pairs.iter().filter(|it| it.is_covered()).map(|it| {
                let def = if it.def.entry { "entry".into() } else { it.def.line.to_string() };
                pair(class, &signature, &it.variable, &def, &it.r#use.line.to_string(), &it.kind)
            }));
        }
        observed
    }
}

/// Constructors share their field initialisers, which ducat lists under the first.
fn pair(class: &str, method: &str, variable: &str, def: &str, read: &str, kind: &str) -> String {
    let method = if method.starts_with("<init>") { "<init>" } else { method };
    format!("{class} {method} {variable} {def} -> {read} {kind}")
}

/// The tracer also sees lines of generated code, so only lines that the report has are compared.
pub fn disagreements(report: &Report, traced: &Observed) -> Vec<String> {
    let measured = Observed::by_ducat(report);
    assert!(!traced.lines.is_empty(), "the tracer saw nothing");
    let mut found: Vec<_> =
        measured.pairs.difference(&traced.pairs).map(|it| format!("only ducat: {it}")).collect();
    found.extend(traced.pairs.difference(&measured.pairs).map(|it| format!("only the tracer: {it}")));
    found.extend(measured.lines.difference(&traced.lines).map(|it| format!("only ducat: line {it}")));
    for (class, method) in report.methods() {
        let missed = method
            .lines
            .missed
            .iter()
            .map(|line| format!("{} {}{} {line}", class.name, method.name, method.descriptor));
        found.extend(
            missed.filter(|line| traced.lines.contains(line)).map(|it| format!("only the tracer: line {it}")),
        );
    }
    found
}
