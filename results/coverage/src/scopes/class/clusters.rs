//! The units of a program with aspects: code together with the advice that affects it.

use std::collections::BTreeSet;

use ducat_classfile::descriptor;
use ducat_collector::ClassId;
use ducat_method::members::outline::Part;
use ducat_program::units::{MemberId, Unit};
use rustc_hash::FxHashMap;

use super::Predictions;
use crate::{ClassReport, MethodReport, PairReport, Report, Totals};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ClusterKind {
    /// With the methods that it advises.
    Aspect,
    /// With its advice and what aspects introduce into it.
    Class,
    /// With its advice.
    Method,
}

#[derive(Debug)]
pub struct Cluster {
    pub kind: ClusterKind,
    /// As in `shop.Cart` or `shop.Cart.add(int)`.
    pub name: String,
    /// Each as its class and its position there.
    pub methods: BTreeSet<(ClassId, usize)>,
    /// Of the pairs whose definition and use are both in those, and of their branches and lines.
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
            for &class in unit.subjects.iter().filter(|&&it| !program.is_closure(it)) {
                let mut woven_in = BTreeSet::new();
                for node in (0..unit.methods.len())
                    .filter(|&it| unit.methods[it].id.class == class && !unit.body(it).is_moved)
                {
                    let (own, advice) = unit.advice_of(node);
                    woven_in.extend(&advice);
                    if let Some(method) = own.filter(|_| !advice.is_empty()) {
                        for it in advice.iter() {
                            advised.entry(it.class).or_default().extend([method]);
                        }
                        clusters.push(self.cluster(
                            ClusterKind::Method,
                            self.signature(method),
                            advice.into_iter().chain([method]),
                        ));
                    }
                }
                woven_in.extend(self.introduced_into(class));
                if !woven_in.is_empty() && !program.classes[class].is_aspect {
                    let name = self.stored[class].file.name.clone();
                    clusters.push(self.cluster(
                        ClusterKind::Class,
                        name,
                        self.methods_of(class).chain(woven_in),
                    ));
                }
            }
        }
        for aspect in (0..self.stored.len()).filter(|&class| program.classes[class].is_aspect) {
            let methods = self.methods_of(aspect).chain(advised.remove(&aspect).unwrap_or_default());
            clusters.push(self.cluster(ClusterKind::Aspect, self.stored[aspect].file.name.clone(), methods));
        }
        clusters.sort_by(|one, other| (one.kind, &one.name).cmp(&(other.kind, &other.name)));
        clusters.dedup_by(|one, other| one.kind == other.kind && one.methods == other.methods);
        clusters
    }

    fn methods_of(&self, class: usize) -> impl Iterator<Item = MemberId> {
        (0..self.program.classes[class].methods.len()).map(move |index| MemberId { class, index })
    }

    fn introduced_into(&self, class: usize) -> impl Iterator<Item = MemberId> {
        let aspects = (0..self.stored.len()).filter(|&it| self.program.classes[it].is_aspect);
        aspects.flat_map(|aspect| self.methods_of(aspect)).filter(move |&id| {
            matches!(&self.program.method(id).part, Part::Introduction { target } if *target == self.program.classes[class].name)
        })
    }

    fn signature(&self, method: MemberId) -> String {
        let body = self.program.method(method);
        let (name, descriptor) =
            body.shown.as_ref().map_or((&body.name, &body.descriptor), |it| (&it.0, &it.1));
        format!(
            "{}.{name}({})",
            self.stored[method.class].file.name,
            descriptor::parameter_names(descriptor.as_bytes()).join(", ")
        )
    }

    fn cluster(&self, kind: ClusterKind, name: String, methods: impl Iterator<Item = MemberId>) -> Cluster {
        let methods = methods.map(|it| (self.stored[it.class].id, it.index)).collect();
        Cluster { kind, name, methods, totals: Totals::default() }
    }
}

impl Report {
    /// Drops those of which the report has no method left.
    pub(crate) fn count_clusters(&mut self) {
        let methods: FxHashMap<_, _> = self
            .classes
            .iter()
            .flat_map(|class| class.methods.iter().map(move |it| ((class.id, it.index), (class, it))))
            .collect();
        self.clusters.retain(|cluster| cluster.methods.iter().any(|it| methods.contains_key(it)));
        for cluster in &mut self.clusters {
            let members = cluster.methods.iter().filter_map(|it| methods.get(it));
            let mut totals: Totals = members.clone().map(|(_, method)| method.totals.of_control()).sum();
            let mut definitions = FxHashMap::<_, Vec<&PairReport>>::default();
            for (class, method) in members {
                for pair in method.pairs.iter().filter(|pair| pair.status.counts()) {
                    let origin = class.origin_of(pair.definition);
                    if origin.is_none_or(|it| {
                        it.method.map_or(it.class_id == class.id, |method| {
                            cluster.methods.contains(&(it.class_id, method))
                        })
                    }) {
                        totals.add_pair(pair);
                        let definition = origin.map(|it| it.id).ok_or((class.id, pair.definition));
                        if origin.is_none_or(|it| it.field.is_some()) {
                            definitions.entry(definition).or_default().push(pair);
                        }
                    }
                }
            }
            for mut pairs in definitions.into_values() {
                totals.add_definition(&mut pairs, self.p_use);
            }
            cluster.totals = totals;
        }
    }

    /// The methods of a cluster that the report has.
    pub fn members_of<'r>(
        &'r self,
        cluster: &'r Cluster,
    ) -> impl Iterator<Item = (&'r ClassReport, &'r MethodReport)> {
        let classes = self
            .classes
            .iter()
            .filter(|it| cluster.methods.range((it.id, 0)..=(it.id, usize::MAX)).next().is_some());
        let methods = classes.flat_map(|class| class.methods.iter().map(move |method| (class, method)));
        methods.filter(|(class, method)| cluster.methods.contains(&(class.id, method.index)))
    }
}
