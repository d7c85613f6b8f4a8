//! The units of a program with aspects: code together with the advice that affects it.

use std::collections::BTreeSet;

use ducat_classfile::descriptor;
use ducat_data::ClassId;
use ducat_method::members::outline::Part;
use ducat_program::units::{MemberId, Unit};
use rustc_hash::FxHashMap;

use super::Predictions;
use crate::count::{DefinitionTally, tally_definitions};
use crate::{ClassReport, Findings, MethodReport, PUseRule, Report, Requirement, SiteKey, Totals};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ClusterKind {
    /// An aspect with the methods that it advises.
    Aspect,
    /// A class with its advice and what aspects introduce into it.
    Class,
    /// A method with its advice.
    Method,
}

#[derive(Debug)]
pub struct Cluster {
    pub kind: ClusterKind,
    /// The full name of the aspect, class or method, such as `shop.Cart` or `shop.Cart.add(int)`.
    pub name: String,
    /// Each method by its class and its position in the class file.
    pub methods: BTreeSet<(ClassId, usize)>,
    /// Counts the branches and lines of the methods, and the pairs that have both their ends in them.
    pub totals: Totals,
}

impl ClusterKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Aspect => "aspect",
            Self::Class => "class",
            Self::Method => "method",
        }
    }
}

impl Predictions<'_> {
    pub fn clusters(&self) -> Vec<Cluster> {
        let program = &self.program;
        let hosts: BTreeSet<_> = program.advised().values().flatten().map(|method| method.class).collect();
        let mut clusters = Vec::new();
        let mut advised = FxHashMap::<usize, BTreeSet<MemberId>>::default();
        for nest in program.nests().into_iter().filter(|nest| nest.iter().any(|class| hosts.contains(class)))
        {
            let unit = Unit::of(program, nest);
            for &class in unit.subjects.iter().filter(|&&subject| !program.is_closure(subject)) {
                clusters.extend(self.clusters_of_class(&unit, class, &mut advised));
            }
        }
        for aspect in (0..self.classes.len()).filter(|&class| program.classes[class].is_aspect) {
            let methods = self.methods_of(aspect).chain(advised.remove(&aspect).unwrap_or_default());
            clusters.push(self.cluster(ClusterKind::Aspect, self.classes[aspect].file.name.clone(), methods));
        }
        clusters.sort_by(|one, other| (one.kind, &one.name).cmp(&(other.kind, &other.name)));
        clusters.dedup_by(|one, other| one.kind == other.kind && one.methods == other.methods);
        clusters
    }

    /// The clusters of a class's advised methods, and its own. Adds those methods to what each aspect has `advised`.
    fn clusters_of_class(
        &self,
        unit: &Unit,
        class: usize,
        advised: &mut FxHashMap<usize, BTreeSet<MemberId>>,
    ) -> Vec<Cluster> {
        let mut clusters = Vec::new();
        let mut woven_in = BTreeSet::new();
        for node in 0..unit.methods.len() {
            if unit.methods[node].id.class != class || unit.body(node).is_moved {
                continue;
            }
            let (own, advice) = unit.advice_of(node);
            woven_in.extend(&advice);
            if let Some(method) = own
                && !advice.is_empty()
            {
                for piece in &advice {
                    advised.entry(piece.class).or_default().insert(method);
                }
                clusters.push(self.cluster(
                    ClusterKind::Method,
                    self.signature(method),
                    advice.into_iter().chain([method]),
                ));
            }
        }
        woven_in.extend(self.introduced_into(class));
        if !woven_in.is_empty() && !self.program.classes[class].is_aspect {
            let name = self.classes[class].file.name.clone();
            clusters.push(self.cluster(ClusterKind::Class, name, self.methods_of(class).chain(woven_in)));
        }
        clusters
    }

    fn methods_of(&self, class: usize) -> impl Iterator<Item = MemberId> {
        (0..self.program.classes[class].methods.len()).map(move |index| MemberId { class, index })
    }

    fn introduced_into(&self, class: usize) -> impl Iterator<Item = MemberId> {
        let aspects = (0..self.classes.len()).filter(|&aspect| self.program.classes[aspect].is_aspect);
        aspects.flat_map(|aspect| self.methods_of(aspect)).filter(move |&id| {
            matches!(&self.program.method(id).part, Part::Introduction { target } if *target == self.program.classes[class].name)
        })
    }

    fn signature(&self, method: MemberId) -> String {
        let body = self.program.method(method);
        let (name, descriptor) = body
            .shown
            .as_ref()
            .map_or((&body.name, &body.descriptor), |(name, descriptor, _)| (name, descriptor));
        format!(
            "{}.{name}({})",
            self.classes[method.class].file.name,
            descriptor::parameter_names(descriptor.as_bytes()).join(", ")
        )
    }

    fn cluster(&self, kind: ClusterKind, name: String, methods: impl Iterator<Item = MemberId>) -> Cluster {
        let methods = methods.map(|method| (self.classes[method.class].id, method.index)).collect();
        Cluster { kind, name, methods, totals: Totals::default() }
    }
}

impl Report {
    /// Counts each cluster, and drops those of which the report has no method left.
    pub(crate) fn count_clusters(&mut self) {
        let Findings::Class { clusters, .. } = &mut self.findings else { return };
        let classes: FxHashMap<_, _> = self.classes.iter().map(|class| (class.id, class)).collect();
        clusters.retain(|cluster| {
            cluster
                .methods
                .iter()
                .any(|(id, method)| classes.get(id).is_some_and(|class| class.method(*method).is_some()))
        });
        for cluster in clusters {
            let ids: BTreeSet<_> = cluster.methods.iter().map(|&(id, _)| id).collect();
            cluster.totals = cluster.count(ids.iter().filter_map(|id| classes.get(id).copied()), self.p_use);
        }
    }

    /// The methods of a cluster that the report has.
    pub fn members_of<'r>(
        &'r self,
        cluster: &'r Cluster,
    ) -> impl Iterator<Item = (&'r ClassReport, &'r MethodReport)> {
        let classes = self.classes.iter();
        classes.flat_map(|class| cluster.methods_in(class).map(move |method| (class, method)))
    }
}

impl Cluster {
    fn methods_in<'r>(&'r self, class: &'r ClassReport) -> impl Iterator<Item = &'r MethodReport> {
        let indexes = self.methods.range((class.id, 0)..=(class.id, usize::MAX));
        indexes.filter_map(|&(_, index)| class.method(index))
    }

    /// Whether the definition of a requirement of one of its methods is in the cluster too.
    fn has_definition_of(&self, class: &ClassReport, requirement: &Requirement) -> bool {
        let Some(site) = requirement.definition().and_then(|definition| class.site_of(definition)) else {
            return true;
        };
        match site.method {
            Some(method) => self.methods.contains(&(site.class_id, method)),
            None => site.class_id == class.id,
        }
    }

    fn count<'r>(&self, classes: impl Iterator<Item = &'r ClassReport>, rule: PUseRule) -> Totals {
        let mut totals = Totals::default();
        let mut writes = FxHashMap::<SiteKey, DefinitionTally>::default();
        for class in classes {
            let mut pairs = Vec::new();
            for method in self.methods_in(class) {
                totals += method.totals.of_control_flow();
                for pair in method.requirements.iter().filter(|pair| self.has_definition_of(class, pair)) {
                    totals.add_requirement(pair);
                    pairs.push((method.index, pair));
                }
            }
            for tallied in tally_definitions(pairs.into_iter(), rule) {
                match class.site_of(tallied.definition) {
                    None => tallied.tally.add_to(&mut totals),
                    Some(site) if site.field.is_some() => {
                        writes.entry(site.key).or_default().merge(tallied.tally)
                    }
                    Some(_) => {}
                }
            }
        }
        for tally in writes.into_values() {
            tally.add_to(&mut totals);
        }
        totals
    }
}
