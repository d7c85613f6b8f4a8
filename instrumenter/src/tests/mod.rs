//! Instruments the classes of `Samples.java`, and looks at their code and their tables.

mod fall_backs;
mod method_scope;
mod rewrites;
mod scopes;

use std::sync::LazyLock;

use ducat_classfile::{ClassFile, Code, display};
use ducat_data::{Claim, Fact, Layer, MethodSites, ScopeSet};
use ducat_testing::{Compiled, compile};

use crate::{Instrumented, Options, ProjectClasses, instrument_class};

static SAMPLES: LazyLock<Compiled> =
    LazyLock::new(|| compile(&[("Samples.java", include_str!("Samples.java"))]));

/// All the samples but the test are measured.
static PROJECT: LazyLock<ProjectClasses> = LazyLock::new(|| {
    ProjectClasses::new(|name| if name == "CounterTest" { None } else { SAMPLES.classes.get(name).cloned() })
});

fn options(scopes: impl Into<ScopeSet>) -> Options<'static> {
    Options { scopes: scopes.into(), project: Some(&PROJECT), ..Options::default() }
}

/// A class before and after.
struct Probed {
    original: &'static [u8],
    result: Instrumented,
}

fn probe(class: &str, options: &Options) -> Probed {
    Probed::of(SAMPLES.class(class), options)
}

fn position_of(class: &[u8], method: &str) -> usize {
    ClassFile::parse(class)
        .unwrap()
        .methods
        .iter()
        .position(|member| member.name == method.as_bytes())
        .unwrap()
}

fn code_of<'a>(class: &'a [u8], method: &str) -> Code<'a> {
    let file = ClassFile::parse(class).unwrap();
    Code::of(&file, &file.methods[position_of(class, method)]).unwrap().unwrap()
}

/// The names of the methods that a method calls, in the order of its code.
fn calls_in(class: &[u8], method: &str) -> Vec<String> {
    let file = ClassFile::parse(class).unwrap();
    let code = code_of(class, method);
    let calls = code.instructions.iter().filter(|instruction| instruction.is_call());
    calls.map(|call| display(file.pool.member(call.constant_index().unwrap()).unwrap().name).into()).collect()
}

impl Probed {
    fn of(original: &'static [u8], options: &Options) -> Self {
        Self { original, result: instrument_class(original, options).unwrap() }
    }

    fn calls(&self, method: &str) -> Vec<String> {
        calls_in(&self.result.bytes, method)
    }

    fn count(&self, method: &str, opcode: u8) -> usize {
        let code = code_of(&self.result.bytes, method);
        code.instructions.iter().filter(|instruction| instruction.opcode == opcode).count()
    }

    fn sites(&self, method: &str) -> &MethodSites {
        let position = position_of(self.original, method);
        self.result.table.methods.iter().find(|sites| usize::from(sites.method) == position).unwrap()
    }

    /// The deeper scopes that a method has probes for.
    fn markers(&self, method: &str) -> Vec<Layer> {
        let facts = self.sites(method).claims.iter().map(|claim| claim.fact);
        let markers =
            facts.filter_map(|fact| if let Fact::Watched(layer) = fact { Some(layer) } else { None });
        markers.filter(|layer| !matches!(layer, Layer::Receiver(_))).collect()
    }

    /// For each site of a method, what it proves, in words and with line numbers. The list is sorted.
    fn proofs(&self, method: &str) -> Vec<String> {
        let code = code_of(self.original, method);
        let mut claims = self.sites(method).claims.clone();
        claims.sort_by_key(|claim| claim.site);
        let describe_site = |claims: &[Claim]| {
            claims.iter().filter_map(|claim| describe(claim.fact, &code)).collect::<Vec<_>>().join(", ")
        };
        let mut proofs: Vec<_> =
            claims.chunk_by(|one, other| one.site == other.site).map(describe_site).collect();
        proofs.sort();
        proofs
    }
}

/// `None` for a marker, and for the end of a block that has no choice.
fn describe(fact: Fact, code: &Code) -> Option<String> {
    let lines = code.lines();
    let label = |offset: u16| code.label_at(offset.into()).unwrap();
    let line = |offset| lines[label(offset)] - lines[0] + 1;
    let writer = |written: Option<u16>| written.map_or("entry".into(), |offset| line(offset).to_string());
    Some(match fact {
        Fact::Ran { first, last } if line(first) == line(last) => format!("line {}", line(first)),
        Fact::Ran { first, last } => format!("lines {}-{}", line(first), line(last)),
        Fact::Left(exit) if code.instructions[label(exit.from)].is_conditional_jump() => {
            format!("{} at {}", if exit.to.is_some() { "jump" } else { "no jump" }, line(exit.from))
        }
        Fact::Reached { read, written, .. } => format!("pair {}>{}", writer(written), line(read)),
        Fact::ReachedState { read, written, .. } => format!("state pair {}>{}", writer(written), line(read)),
        Fact::Took { read, .. } => format!("path to {}", line(read)),
        Fact::Watched(Layer::Receiver(at)) => format!("receiver at {}", line(at)),
        _ => return None,
    })
}
