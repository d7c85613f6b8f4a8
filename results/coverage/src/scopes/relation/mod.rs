//! Relation scope: a statement, and a class that it can meet. An analysis of the whole program predicts these *edges*,
//! and a run sees the classes of the receivers.
//!
//! The edges stand beside the pairs of method scope, which this scope still counts.

mod mocks;
mod words;

pub use mocks::OnlyMocked;
pub use words::describe;
pub(crate) use words::{sentence, waypoints};

use std::collections::BTreeMap;
use std::sync::Arc;

use ducat_classfile::{ClassNameBuf, ClassSet, MemberRef};
use ducat_data::{Fact, Layer, NameHash, StoredClass};
use ducat_method::items::{Position, Proof, Route};
use ducat_method::relations::Access;
use ducat_method::statements::{self, InstructionId, Statement};
use ducat_program::relations::{Analysis, ClassIndex, Diagram, EdgeStatement, Kind};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{ScopeRules, method};
use crate::build::{Builder, Extension};
use crate::judge::{Judge, is_watched};
use crate::{
    ClassReport, Criterion, Edge, Findings, MethodReport, Report, Requirement, Result, Status, Subject,
};

const METHODS_OF_OBJECT: [(&[u8], &[u8]); 9] = [
    (b"equals", b"(Ljava/lang/Object;)Z"),
    (b"getClass", b"()Ljava/lang/Class;"),
    (b"hashCode", b"()I"),
    (b"notify", b"()V"),
    (b"notifyAll", b"()V"),
    (b"toString", b"()Ljava/lang/String;"),
    (b"wait", b"()V"),
    (b"wait", b"(J)V"),
    (b"wait", b"(JI)V"),
];

pub(super) const RULES: ScopeRules = ScopeRules {
    noun: "edge",
    criterion: Criterion::AllRelations,
    ranked_by: Criterion::AllRelations,
    analysis: Some(Analysis::Object),
    build,
    ..method::RULES
};

/// The edges of one statement, in order of class.
#[derive(Clone, Copy)]
pub struct StatementEdges<'r> {
    pub statement: &'r EdgeStatement,
    requirements: &'r [Requirement],
}

impl<'r> StatementEdges<'r> {
    pub fn edges(self) -> impl Iterator<Item = (&'r Requirement, &'r Edge)> {
        self.requirements.iter().filter_map(|requirement| Some((requirement, requirement.as_edge()?)))
    }
}

impl MethodReport {
    /// The statements that have edges, in the order of the code.
    pub fn statements(&self) -> impl Iterator<Item = StatementEdges<'_>> {
        let edges = &self.requirements[self.requirements.partition_point(|pair| pair.as_edge().is_none())..];
        edges.chunk_by(|one, other| one.at == other.at).filter_map(|requirements| {
            Some(StatementEdges { statement: &requirements[0].as_edge()?.statement, requirements })
        })
    }
}

fn build(builder: &Builder) -> Result<Report> {
    let files: Vec<_> = builder.data.classes.values().filter_map(|stored| stored.file.as_ref()).collect();
    let own: Vec<_> =
        files.iter().filter(|file| file.inlined_from.is_empty()).map(|file| file.bytes.as_slice()).collect();
    let diagram = builder.options.analyse(&own, Diagram::of)?;
    let mut report = builder.judge_classes(&PredictedEdges::of(&diagram, &files));
    report.warnings.clone_from(&diagram.warnings);
    report.findings = Findings::Relations(diagram.into());
    Ok(report)
}

/// Names a statement in a way that also fits another build of its method.
#[derive(PartialEq, Eq, Hash)]
struct StatementKey<'k> {
    class: &'k str,
    method: &'k str,
    descriptor: &'k str,
    offset: u16,
    member: &'k str,
}

impl<'k> StatementKey<'k> {
    fn of(class: &'k str, statement: &'k EdgeStatement) -> Self {
        let EdgeStatement { method, descriptor, member, .. } = statement;
        Self { class, method, descriptor, offset: statement.offset, member }
    }
}

/// What a diagram predicts for each statement.
struct PredictedEdges<'d> {
    diagram: &'d Diagram,
    targets: FxHashMap<StatementKey<'d>, Vec<(ClassIndex, Kind)>>,
    by_hash: FxHashMap<NameHash, ClassIndex>,
    by_hash_of_mock: FxHashMap<NameHash, ClassIndex>,
    classes: ClassSet<'d>,
}

/// One class that a statement may meet.
struct Target {
    kind: Kind,
    route: Route,
    /// The facts that show that it did. Empty if it never did.
    proofs: Vec<Proof>,
}

impl Extension for PredictedEdges<'_> {
    fn amend(&self, class: &mut ClassReport, judge: &mut Judge) {
        // How many statements have had each name so far.
        let mut namesakes = FxHashMap::<u64, u64>::default();
        for statement in statements::of(judge.class) {
            let Some(method) = class.methods.iter_mut().find(|method| method.index == statement.method)
            else {
                continue;
            };
            let described = Arc::new(EdgeStatement::of(judge.class, &statement));
            let hash = hash_of(judge.name, &described, &mut namesakes);
            let mut targets = self.targets_of(&statement, &described, judge);
            targets.retain(|&to, _| !self.runs_code_of_object(statement.member, to));
            if targets.is_empty() || is_compilers_accessor(&statement) {
                continue;
            }
            // The copies of an inline function have no probes for receivers.
            method.approximated |= statement.access.has_receiver() && judge.credits.has_method(method.index);
            let is_probed = |copy: &InstructionId| is_watched(judge.stored, copy.method, Layer::Relations);
            if !method.has_probes() || !statement.copies.iter().any(is_probed) {
                method.lacks_edges = true;
                continue;
            }
            let has_run = targets.values().any(|target| !target.proofs.is_empty());
            let at = Position { line: described.line, offset: described.offset };
            let mocked = self.receivers(&statement, judge, &self.by_hash_of_mock);
            for (to, Target { kind, route, proofs }) in targets {
                let mut mocked = mocked.iter().map(|&(class, _)| class);
                let only_mock =
                    mocked.find(|&class| mocks::can_stand_for(class, to, self.diagram, &self.classes));
                let hash = xxh3_64_with_seed(self.diagram.classes[to].as_bytes(), hash);
                let edge = Edge { statement: described.clone(), to, kind, only_mock };
                method.requirements.push(Requirement {
                    route,
                    status: Status::of(!proofs.is_empty()),
                    beyond_branches: has_run && proofs.is_empty(),
                    tests: judge.tests.of(&proofs),
                    ..Requirement::new(hash, method.requirements.len() as u32, at, Subject::Edge(edge))
                });
            }
        }
        mocks::keep_where_nothing_real_was_met(class, self.diagram, &self.classes);
    }
}

/// Whether it calls a method by which javac or Kotlin lets a nested class at a private member.
fn is_compilers_accessor(statement: &Statement) -> bool {
    statement.access == Access::StaticCall && statement.member.name.starts_with(b"access$")
}

/// A hash of a statement's names and its rank among those with the same, so that edits elsewhere keep it.
fn hash_of(class: &str, statement: &EdgeStatement, namesakes: &mut FxHashMap<u64, u64>) -> u64 {
    let EdgeStatement { method, descriptor, member, access, .. } = statement;
    let hash = xxh3_64([class, method, descriptor, access.name(), member].join(" ").as_bytes());
    let rank = namesakes.entry(hash).or_default();
    *rank += 1;
    xxh3_64_with_seed(&rank.to_le_bytes(), hash)
}

impl<'d> PredictedEdges<'d> {
    fn of(diagram: &'d Diagram, files: &[&'d StoredClass]) -> Self {
        let mut targets = FxHashMap::<_, Vec<_>>::default();
        for edge in &diagram.edges {
            if let Some(statement) = &edge.site {
                targets
                    .entry(StatementKey::of(&diagram.classes[edge.from], statement))
                    .or_default()
                    .push((edge.to, edge.kind));
            }
        }
        let by_hash = diagram.classes.iter().map(|name| NameHash::of(name)).zip(0..).collect();
        Self {
            diagram,
            targets,
            by_hash,
            by_hash_of_mock: diagram.classes.iter().map(|name| NameHash::of_mock(name)).zip(0..).collect(),
            classes: ClassSet::parse(files.iter().map(|file| file.bytes.as_slice())),
        }
    }

    /// The classes that a statement was predicted to meet, and any others that it did meet.
    fn targets_of(
        &self,
        statement: &Statement,
        described: &EdgeStatement,
        judge: &Judge,
    ) -> BTreeMap<ClassIndex, Target> {
        let mut targets = BTreeMap::new();
        for &(to, kind) in self.targets.get(&StatementKey::of(judge.name, described)).into_iter().flatten() {
            targets.insert(to, Target { kind, route: Route::Normal, proofs: Vec::new() });
        }
        let creates = statement.access == Access::New || statement.member.name == b"<init>";
        let kind = if creates { Kind::Aggregation } else { Kind::Association };
        let met = if statement.access.has_receiver() {
            self.receivers(statement, judge, &self.by_hash)
        } else {
            self.declarer(statement, judge)
        };
        for (to, proof) in met {
            targets
                .entry(to)
                .or_insert(Target { kind, route: Route::Unpredicted, proofs: Vec::new() })
                .proofs
                .push(proof);
        }
        targets
    }

    /// Whether a call is of a method of `Object` that the project does not override for a class.
    fn runs_code_of_object(&self, callee: MemberRef, class: ClassIndex) -> bool {
        METHODS_OF_OBJECT.contains(&(callee.name, callee.descriptor)) && {
            let owner = ClassNameBuf::parse(&self.diagram.classes[class]);
            let found = self.classes.resolve(MemberRef { owner: &owner, ..callee });
            found.is_none_or(|(_, method)| method.attribute("Code").is_none())
        }
    }

    /// The classes of the diagram whose objects a call or a field access has met, each with the fact that shows it.
    fn receivers(
        &self,
        statement: &Statement,
        judge: &Judge,
        by_hash: &FxHashMap<NameHash, ClassIndex>,
    ) -> Vec<(ClassIndex, Proof)> {
        let mut met = Vec::new();
        for &InstructionId { method, offset } in &statement.copies {
            let Some(evidence) =
                judge.stored.methods.as_ref().and_then(|methods| methods.get(&(method as u16)))
            else {
                continue;
            };
            for class in evidence.receivers_at(offset) {
                if let Some(&to) = by_hash.get(&class) {
                    met.push((to, Proof { method, fact: Fact::Received { at: offset, class } }));
                }
            }
        }
        met
    }

    /// A statement without a receiver meets the class that declares its member, if any copy of it has run.
    fn declarer(&self, statement: &Statement, judge: &Judge) -> Vec<(ClassIndex, Proof)> {
        let has_run = |&InstructionId { method, offset }| Proof {
            method,
            fact: Fact::Ran { first: offset, last: offset },
        };
        let proofs: Vec<_> = statement.copies.iter().map(has_run).collect();
        if judge.evidence().judge(&proofs, Route::Normal) != Some(true) {
            return Vec::new();
        }
        let class = match statement.access {
            Access::New => self.classes.get(statement.member.owner),
            _ => self.classes.resolve(statement.member).map(|(class, _)| class),
        };
        let Some(to) = class.and_then(|class| self.diagram.index_of(&class.name.dotted())) else {
            return Vec::new();
        };
        proofs.into_iter().map(|proof| (to, proof)).collect()
    }
}
