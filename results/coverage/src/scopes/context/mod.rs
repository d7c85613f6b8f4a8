//! Context scope: holds the tuples that the analysis predicts against the reads that a run has seen.

mod count;
mod groups;

pub use groups::{Group, PairOfLines};

use std::collections::BTreeMap;

use ducat_classfile::without_package;
use ducat_collector::{ClassFile, ClassId, Coverage, StackFrame};
use ducat_program::contexts::{Chain, ComponentClass, Contexts, FieldIndex, Level, Site, Tuple};
use ducat_text::{first_of, plural};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{Report, Status};

#[derive(Debug)]
pub struct ContextReport {
    /// Its own list of tuples is empty.
    pub analysis: Contexts,
    /// By field, creation site, the write's and the read's line, and then by chain.
    pub tuples: Vec<TupleReport>,
    /// For each of the analysis's classes.
    pub ids: Vec<Option<ClassId>>,
    /// The same. Each is a [`ClassReport::source`](crate::ClassReport::source).
    pub sources: Vec<Option<String>>,
    pub lowered: Vec<(String, Level)>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Copy)]
pub struct TupleReport {
    pub field: FieldIndex,
    /// The creation's, the definition's and the use's.
    pub chains: [Chain; 3],
    /// Where those end. An object that no code of the component creates has no site.
    pub creation: Option<Site>,
    pub definition: Site,
    pub read: Site,
    pub level: Level,
    pub status: Status,
    pub predicted: bool,
}

/// The classes to analyse, by name. Of several builds of one, that is one that ran.
pub fn analysed_classes(coverage: &Coverage) -> BTreeMap<&str, (ClassId, &ClassFile)> {
    let stored =
        coverage.classes.iter().filter_map(|(&id, it)| Some((it.methods.is_some(), id, it.file.as_ref()?)));
    let mut stored: Vec<_> = stored.filter(|it| it.2.inlined_from.is_empty()).collect();
    stored.sort_by_key(|it| it.0);
    stored.into_iter().map(|(_, id, file)| (file.name.as_str(), (id, file))).collect()
}

/// As in `Cart.add:12`.
pub fn site_name(classes: &[ComponentClass], site: Site) -> String {
    format!("{}:{}", method_name(classes, site), site.line)
}

fn class_name(classes: &[ComponentClass], class: u32) -> &str {
    without_package(&classes[class as usize].name)
}

fn method_name(classes: &[ComponentClass], site: Site) -> String {
    format!("{}.{}", class_name(classes, site.class), classes[site.class as usize].method(site.method))
}

impl ContextReport {
    /// `source_of` is asked for each class of the component.
    pub(crate) fn of(
        mut analysis: Contexts,
        coverage: &Coverage,
        source_of: impl Fn(&ClassFile) -> Option<String>,
    ) -> Self {
        let files = analysed_classes(coverage);
        let files: Vec<_> = analysis.classes.iter().map(|class| files.get(class.name.as_str())).collect();
        let (ids, sources) =
            files.iter().map(|file| (file.map(|it| it.0), file.and_then(|it| source_of(it.1)))).unzip();
        let lowered = analysis.lowered_roots();
        let warnings = std::mem::take(&mut analysis.warnings);
        let mut report = Self { analysis, tuples: Vec::new(), ids, sources, lowered, warnings };
        let predicted = report.analysis.tuples.iter();
        let mut tuples = predicted.map(|(&tuple, &level)| (tuple, (level, Status::Missed, true))).collect();
        report.cover(&mut tuples, coverage);
        report.analysis.tuples = FxHashMap::default();
        report.list(tuples);
        let names: Vec<_> = report.lowered.iter().map(|root| root.0.as_str()).collect();
        report.warnings.extend(first_of(&names).map(|names| {
            format!(
                "{} of {} had too many tuples for cdu-{}, and stepped down: {names}. Narrow the component with --include.",
                report.lowered.len(),
                plural(report.analysis.root_count(), "root"),
                report.analysis.level.number(),
            )
        }));
        report
    }

    fn cover(&mut self, tuples: &mut FxHashMap<Tuple, (Level, Status, bool)>, coverage: &Coverage) {
        let analysis = &mut self.analysis;
        let name_of = |field: &ducat_program::contexts::ComponentField| {
            (analysis.classes[field.class as usize].name.clone(), field.name.clone())
        };
        let fields: FxHashMap<_, _> = analysis.fields.iter().map(name_of).zip(0..).collect();
        // A class that is outside the component has no index, and its frames do not show.
        let mut indexes: FxHashMap<_, _> =
            analysed_classes(coverage).values().map(|it| (it.0, None)).collect();
        indexes.extend((0..).zip(&self.ids).filter_map(|(index, &id)| Some((id?, Some(index)))));
        let site = |it: &StackFrame| {
            Some(indexes.get(&it.class)?.map(|class| Site { class, method: it.method, line: it.line }))
        };
        let mut chains = FxHashMap::default();
        let mut strays = 0;
        for read in &coverage.reads {
            let Some(&field) = fields.get(&(read.field.class.clone(), read.field.name.clone())) else {
                continue;
            };
            let [Some(creation), Some(write), Some(read)] = read.stacks.each_ref().map(|stack| {
                *chains.entry(stack.as_ptr()).or_insert_with(|| {
                    let sites: Option<Vec<_>> = stack.iter().map(site).collect();
                    Some(analysis.chain_of(&Vec::from_iter(sites?.into_iter().flatten())))
                })
            }) else {
                strays += 1;
                continue;
            };
            let Some((tuple, level)) = analysis.place(Tuple { field, chains: [creation, write, read] })
            else {
                continue;
            };
            tuples.entry(tuple).or_insert((level, Status::Covered, false)).1 = Status::Covered;
            // Without chains, a tuple belongs to no one root.
            if let Some((Level::FREE, status, _)) = tuples.get_mut(&analysis.project(tuple, Level::FREE)) {
                *status = Status::Covered;
            }
        }
        self.warnings.extend((strays > 0).then(|| {
            format!(
                "{} went through another build of a class, and cover no tuple. Measure one build.",
                plural(strays, "read")
            )
        }));
    }

    fn list(&mut self, tuples: FxHashMap<Tuple, (Level, Status, bool)>) {
        let mut known = FxHashMap::default();
        for &chain in tuples.keys().flat_map(|tuple| &tuple.chains) {
            known.entry(chain).or_insert_with(|| self.sites(chain).collect::<Vec<_>>());
        }
        let mut in_order: Vec<_> = known.into_iter().map(|(chain, sites)| (sites, chain)).collect();
        in_order.sort_unstable();
        let known: FxHashMap<_, _> =
            in_order.iter().zip(0_u32..).map(|(it, rank)| (it.1, (it.0.last().copied(), rank))).collect();
        let reports =
            tuples.into_iter().filter_map(|(Tuple { field, chains }, (level, status, predicted))| {
                let [creation, definition, read] = chains.map(|chain| known[&chain].0);
                Some(TupleReport {
                    field,
                    chains,
                    creation,
                    definition: definition?,
                    read: read?,
                    level,
                    status,
                    predicted,
                })
            });
        self.tuples = reports.collect();
        self.tuples.par_sort_by_cached_key(|it| {
            (it.field, it.creation, it.definition, it.read, it.chains.map(|chain| known[&chain].1))
        });
    }

    pub fn sites(&self, chain: Chain) -> impl Iterator<Item = Site> + '_ {
        self.analysis.chains.sites(chain)
    }

    /// As in `Cart.total`.
    pub fn field_name(&self, field: FieldIndex) -> String {
        let field = &self.analysis.fields[field as usize];
        format!("{}.{}", class_name(&self.analysis.classes, field.class), field.name)
    }

    pub fn site_name(&self, site: Site) -> String {
        site_name(&self.analysis.classes, site)
    }

    /// As in `Shop.buy:7 > Cart.add:12`.
    pub fn chain_name(&self, chain: Chain) -> String {
        if chain.is_empty() {
            groups::OUTSIDE.into()
        } else {
            Vec::from_iter(self.sites(chain).map(|site| self.site_name(site))).join(" > ")
        }
    }

    /// As in `src/shop/Cart.java:12`.
    pub fn place(&self, site: Site) -> String {
        let class = &self.analysis.classes[site.class as usize].name;
        format!("{}:{}", self.sources[site.class as usize].as_ref().unwrap_or(class), site.line)
    }
}

impl Report {
    /// Puts the tuples in the place of the pairs. Each belongs to the method of its read.
    pub(crate) fn take_contexts(&mut self, mut contexts: ContextReport) {
        let shown: rustc_hash::FxHashSet<_> = self.classes.iter().map(|class| Some(class.id)).collect();
        contexts.tuples.retain(|tuple| shown.contains(&contexts.ids[tuple.read.class as usize]));
        contexts.analysis.feedback.retain(|it| shown.contains(&contexts.ids[it.site.class as usize]));
        for method in self.classes.iter_mut().flat_map(|class| &mut class.methods) {
            (method.pairs, method.unused) = Default::default();
        }
        self.contexts = Some(contexts);
    }
}
