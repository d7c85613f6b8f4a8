//! Finds the classes that a class has only ever met as mocks, so that all those edges make one finding.

use std::collections::{BTreeMap, BTreeSet};

use ducat_classfile::{ClassNameBuf, ClassSet, Hierarchy};
use ducat_program::relations::{ClassIndex, Diagram};

use crate::{ClassReport, Edge, Requirement, Status, Subject};

/// What a class lacks because it has only ever met a mock of another.
pub struct OnlyMocked {
    pub mocked: ClassIndex,
    /// The real classes that it could have met.
    pub never_met: BTreeSet<ClassIndex>,
    pub edges: usize,
}

impl ClassReport {
    /// In the order of the mocked classes.
    pub fn only_mocked(&self) -> Vec<OnlyMocked> {
        let mut findings = BTreeMap::new();
        for (requirement, edge) in edges_of(self) {
            if let Some(mocked) = edge.only_mock.filter(|_| requirement.is_missed()) {
                let finding = findings.entry(mocked).or_insert(OnlyMocked {
                    mocked,
                    never_met: BTreeSet::new(),
                    edges: 0,
                });
                finding.never_met.insert(edge.to);
                finding.edges += 1;
            }
        }
        findings.into_values().collect()
    }
}

fn edges_of(class: &ClassReport) -> impl Iterator<Item = (&Requirement, &Edge)> {
    let requirements = class.methods.iter().flat_map(|method| &method.requirements);
    requirements.filter_map(|requirement| Some((requirement, requirement.as_edge()?)))
}

/// Whether a mock of `mocked` can take the place of an object of `class`.
pub(super) fn can_stand_for(
    mocked: ClassIndex,
    class: ClassIndex,
    diagram: &Diagram,
    classes: &ClassSet,
) -> bool {
    let [mocked, class] =
        [mocked, class].map(|index| classes.get(&ClassNameBuf::parse(&diagram.classes[index])));
    mocked.zip(class).is_some_and(|(mocked, class)| classes.is_subtype(class.name, &mocked.name))
}

/// Takes [`Edge::only_mock`] back wherever some statement of the class has met a real object too.
pub(super) fn keep_where_nothing_real_was_met(
    class: &mut ClassReport,
    diagram: &Diagram,
    classes: &ClassSet,
) {
    let covered = edges_of(class).filter(|(requirement, _)| requirement.status == Status::Covered);
    let met: BTreeSet<_> =
        covered.filter(|(_, edge)| edge.statement.access.has_receiver()).map(|(_, edge)| edge.to).collect();
    for requirement in class.methods.iter_mut().flat_map(|method| &mut method.requirements) {
        if let Subject::Edge(edge) = &mut requirement.subject {
            edge.only_mock
                .take_if(|mocked| met.iter().any(|&real| can_stand_for(*mocked, real, diagram, classes)));
        }
    }
}
