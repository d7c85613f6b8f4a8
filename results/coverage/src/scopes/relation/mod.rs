//! Relation scope: holds the edges that an analysis predicts against the classes that statements have met.

mod declarers;

use std::collections::BTreeMap;
use std::sync::Arc;

use ducat_collector::{ClassCoverage, ClassFile};
use ducat_method::relations::Access;
use ducat_method::requirements::{Proof, Route};
use ducat_method::statements::{self, Instance, Statement};
use ducat_method::{Class, Depth, Fact, Layer, NameHash};
use ducat_program::relations::{ClassIndex, Diagram, Kind, Site};
use rustc_hash::FxHashMap;

use crate::method::Judge;
use crate::scope::is_watched;
use crate::{MethodReport, Status, TestSet};
use declarers::Declarers;

#[derive(Debug, Default)]
pub struct MethodEdges {
    /// In order of statement and class.
    pub edges: Vec<EdgeReport>,
    /// Whether it has edges that no probe watched for. Those are left out.
    pub is_unwatched: bool,
}

/// A statement, and one class that it has met or can meet.
#[derive(Debug)]
pub struct EdgeReport {
    pub site: Arc<Site>,
    /// Among the classes of [`Report::diagram`](crate::Report::diagram).
    pub to: ClassIndex,
    pub kind: Kind,
    pub status: Status,
    pub predicted: bool,
    pub tests: TestSet,
}

impl MethodReport {
    /// Empty outside relation scope.
    pub fn edges(&self) -> &[EdgeReport] {
        self.relations.as_ref().map_or(&[], |it| &it.edges)
    }

    /// The edges of each statement.
    pub fn statements(&self) -> impl Iterator<Item = &[EdgeReport]> {
        self.edges().chunk_by(|one, other| one.site.offset == other.site.offset)
    }

    pub fn lacks_edges(&self) -> bool {
        self.relations.as_ref().is_some_and(|it| it.is_unwatched)
    }
}

/// A statement's class, method, descriptor, offset and member. These also fit another build of that method.
type Key<'k> = (&'k str, &'k str, &'k str, u16, &'k str);

fn key<'k>(class: &'k str, site: &'k Site) -> Key<'k> {
    (class, &site.method, &site.descriptor, site.offset, &site.member)
}

/// What a diagram predicts for each statement.
pub(crate) struct Forecast<'d> {
    diagram: &'d Diagram,
    targets: FxHashMap<Key<'d>, Vec<(ClassIndex, Kind)>>,
    by_hash: FxHashMap<NameHash, ClassIndex>,
    declarers: Declarers<'d>,
}

impl<'d> Forecast<'d> {
    pub fn of(diagram: &'d Diagram, stored: &[(&'d ClassFile, &ClassCoverage)]) -> Self {
        let mut targets = FxHashMap::<_, Vec<_>>::default();
        for edge in &diagram.edges {
            if let Some(site) = &edge.site {
                targets.entry(key(&diagram.classes[edge.from], site)).or_default().push((edge.to, edge.kind));
            }
        }
        let by_hash = diagram.classes.iter().map(|name| NameHash::of(name)).zip(0..).collect();
        let declarers = Declarers::among(stored.iter().map(|(file, _)| file.bytes.as_slice()));
        Self { diagram, targets, by_hash, declarers }
    }

    pub fn add_edges(&self, class: &Class, judge: &mut Judge, methods: &mut [MethodReport]) {
        for method in methods.iter_mut() {
            method.relations = Some(Box::default());
        }
        for statement in statements::of(class) {
            let Some(method) = methods.iter_mut().find(|it| it.index == statement.method) else { continue };
            let edges = self.edges_of(class, &statement, judge);
            let has_probes = |copy: &Instance| is_watched(judge.known, copy.method, Layer::Relations);
            let is_measured =
                !matches!(method.depth, Depth::Nothing(_)) && statement.copies.iter().any(has_probes);
            // The copies of an inline function have no probes for receivers.
            method.approximated |= statement.access.has_receiver()
                && !edges.is_empty()
                && judge.credits.has_method(method.index);
            let relations = method.relations.get_or_insert_default();
            if is_measured {
                relations.edges.extend(edges);
            } else {
                relations.is_unwatched |= !edges.is_empty();
            }
        }
    }

    fn edges_of(&self, class: &Class, statement: &Statement, judge: &mut Judge) -> Vec<EdgeReport> {
        let site = Arc::new(Site::of(class, statement));
        let predicted = self.targets.get(&key(&judge.file.name, &site)).map_or(&[][..], Vec::as_slice);
        let mut met = self.meetings(statement, judge);
        let mut edge = |(to, kind), predicted, proofs: Option<Vec<Proof>>| EdgeReport {
            site: site.clone(),
            to,
            kind,
            status: Status::of(proofs.is_some()),
            predicted,
            tests: proofs.map(|proofs| judge.witnesses.of(&proofs)).unwrap_or_default(),
        };
        let mut edges: Vec<_> = predicted.iter().map(|&it| edge(it, true, met.remove(&it.0))).collect();
        let creates = statement.access == Access::New || statement.member.name == b"<init>";
        let kind = if creates { Kind::Aggregation } else { Kind::Association };
        edges.extend(met.into_iter().map(|(to, proofs)| edge((to, kind), false, Some(proofs))));
        edges.sort_by_key(|edge| edge.to);
        edges
    }

    /// The classes of the diagram that a statement has met, each with the facts that show it.
    fn meetings(&self, statement: &Statement, judge: &Judge) -> BTreeMap<ClassIndex, Vec<Proof>> {
        let mut met = BTreeMap::<_, Vec<_>>::new();
        if !statement.access.has_receiver() {
            let ran = |&Instance { method, offset }| Proof {
                method,
                fact: Fact::Ran { first: offset, last: offset },
            };
            let proofs: Vec<_> = statement.copies.iter().map(ran).collect();
            if judge.evidence().judge(&proofs, Route::Normal) == Some(true) {
                let declarer = self.declarers.of(statement.member).and_then(|it| self.diagram.index_of(&it));
                met.extend(declarer.map(|class| (class, proofs)));
            }
            return met;
        }
        for &Instance { method, offset } in &statement.copies {
            let evidence = judge.known.methods.as_ref().and_then(|methods| methods.get(&(method as u16)));
            for class in evidence.iter().flat_map(|it| it.receivers_at(offset)) {
                let proof = Proof { method, fact: Fact::Received { at: offset, class } };
                if let Some(&to) = self.by_hash.get(&class) {
                    met.entry(to).or_default().push(proof);
                }
            }
        }
        met
    }
}
