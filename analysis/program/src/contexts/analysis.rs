//! Runs the steps of the analysis, and holds its result.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::call_graph::{Scc, SccId};
use super::chain_sets::Expander;
use super::chains::{Chains, ContextLevel};
use super::component::{ComponentClass, ComponentClassIndex, ComponentField, ComponentMethod, FieldIndex};
use super::escape::{self, Tables};
use super::feedback::{self, Feedback};
use super::inputs::{Inputs, with_inputs};
use super::tuples::listing::{MAX_TUPLES, RootLister};
use super::tuples::{Root, Tuple, fallback, roots};
use crate::budget::Limit;
use crate::relations::Request;
use crate::{AnalysisError, ClassPath};

/// What a report needs for a tuple.
const BYTES_OF_REPORTED_TUPLE: usize = 400;

/// The tuples of a component at one level.
#[derive(Debug)]
pub struct ContextAnalysis {
    /// The level that was asked for.
    pub level: ContextLevel,
    /// In order of name.
    pub classes: Vec<ComponentClass>,
    pub fields: Vec<ComponentField>,
    pub chains: Chains,
    /// Each tuple with its level, which is lower than the one asked for if its root has stepped down.
    pub tuples: FxHashMap<Tuple, ContextLevel>,
    pub feedback: Vec<Feedback>,
    pub warnings: Vec<String>,
    /// The highest level that each field can have in each root.
    pub(super) levels: FxHashMap<(Root, FieldIndex), ContextLevel>,
    /// The lowest of those, for each root with tuples.
    pub(super) roots: BTreeMap<Root, ContextLevel>,
    pub(super) sccs: FxHashMap<ComponentMethod, Scc>,
    /// No SCC has this id or a higher one.
    pub(super) next_scc: SccId,
}

impl ContextAnalysis {
    /// The request's `shown` classes are the component.
    pub fn of(class_path: &ClassPath, request: &Request, level: ContextLevel) -> Result<Self, AnalysisError> {
        with_inputs(class_path, request, |inputs| {
            let mut tables = Tables::new(inputs);
            escape::summarise_below(inputs.calls.sccs.next_idx(), inputs, &mut tables)?;
            let mut analysis = Self::without_tuples(inputs, level);
            analysis.add_tuples(inputs, &mut tables)?;
            analysis.add_fallback_tuples(inputs, &mut tables)?;
            analysis.chains = tables.sets.chains;
            Ok(analysis)
        })
    }

    fn without_tuples(inputs: &Inputs, level: ContextLevel) -> Self {
        let methods = inputs.reached_methods().into_iter();
        Self {
            level,
            classes: inputs.component.classes.clone(),
            fields: inputs.component.fields.clone(),
            chains: Chains::default(),
            tuples: FxHashMap::default(),
            feedback: feedback::find(inputs),
            warnings: inputs.warnings.clone(),
            levels: FxHashMap::default(),
            roots: BTreeMap::new(),
            sccs: methods.map(|(method, procedure)| (method, inputs.calls[procedure].scc)).collect(),
            next_scc: inputs.calls.sccs.next_idx(),
        }
    }

    /// Each field of a root is listed at the highest level that it can have, whichever is asked for. So it steps down alike
    /// in all reports, and each level is a projection of the next.
    fn add_tuples(&mut self, inputs: &Inputs, tables: &mut Tables) -> Result<(), Limit> {
        let by_root = roots::divide(&mut tables.associations, &inputs.component, &mut tables.sets);
        let mut expander = Expander::new(&mut tables.sets, MAX_TUPLES);
        for (root, shares) in by_root {
            let (allocations, meter) = (&tables.allocations, &inputs.meter);
            let fields = RootLister { root, expander: &mut expander, allocations, meter }.by_field(shares)?;
            self.roots.extend(fields.values().map(|found| found.level).min().map(|lowest| (root, lowest)));
            for (field, found) in fields {
                self.levels.insert((root, field), found.level);
                let level = found.level.min(self.level);
                for tuple in found.tuples {
                    let tuple = tuple.projected(self.level, &mut expander.sets.chains);
                    // Two roots can give the same short chains.
                    let known = self.tuples.entry(tuple).or_insert(level);
                    *known = level.max(*known);
                }
            }
            inputs.meter.check_results(self.tuples.len(), BYTES_OF_REPORTED_TUPLE)?;
        }
        Ok(())
    }

    fn add_fallback_tuples(&mut self, inputs: &Inputs, tables: &mut Tables) -> Result<(), Limit> {
        let Tables { sets, allocations, associations } = tables;
        for (field, tuples) in fallback::tuples(inputs, associations, &mut sets.chains, allocations)? {
            if !tuples.is_empty() {
                self.roots.insert(Root::Fallback(field), ContextLevel::LastLine);
            }
            for tuple in tuples {
                self.tuples.entry(tuple).or_insert(ContextLevel::LastLine);
            }
            inputs.meter.check_results(self.tuples.len(), BYTES_OF_REPORTED_TUPLE)?;
        }
        Ok(())
    }

    pub fn class(&self, class: ComponentClassIndex) -> &ComponentClass {
        &self.classes[class as usize]
    }

    pub fn field(&self, field: FieldIndex) -> &ComponentField {
        &self.fields[field as usize]
    }

    /// What a level keeps of a tuple of that level or a higher one.
    pub fn project(&mut self, tuple: Tuple, level: ContextLevel) -> Tuple {
        tuple.projected(level, &mut self.chains)
    }

    /// How many roots have tuples.
    pub fn root_count(&self) -> usize {
        self.roots.len()
    }

    /// The roots that have too many tuples for the level that was asked for: the name of each, and the level that its
    /// lowest field has stepped down to. They are in order of name.
    pub fn lowered_roots(&self) -> Vec<(String, ContextLevel)> {
        let first_methods = self.first_methods();
        let name_of = |root| match root {
            Root::Callers(class) => format!("the callers of {}", self.class(class).name),
            Root::Fallback(field) => {
                let field = self.field(field);
                format!("the field {}.{}", self.class(field.class).name, field.name)
            }
            Root::Scc(scc) => {
                let method = first_methods[&scc];
                let class = self.class(method.class);
                format!("{}.{}", class.name, class.method(method.position))
            }
        };
        let lowered = self.roots.iter().filter(|&(_, &level)| level < self.level);
        let mut lowered: Vec<_> = lowered.map(|(&root, &level)| (name_of(root), level)).collect();
        lowered.sort();
        lowered
    }

    /// The first written method of each SCC that has one. A recursion goes by its name.
    fn first_methods(&self) -> FxHashMap<SccId, ComponentMethod> {
        let mut first_methods = FxHashMap::default();
        for (&method, scc) in &self.sccs {
            if self.class(method.class).written_method(method.position).is_some() {
                let first = first_methods.entry(scc.id).or_insert(method);
                *first = method.min(*first);
            }
        }
        first_methods
    }
}
