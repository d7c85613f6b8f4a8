//! What every scope builds its report with: the stored classes, analysed and judged in method scope.

use std::fs;
use std::sync::OnceLock;

use ducat_classfile::{ClassFile, ClassName, access};
use ducat_data::{ClassChanges, ClassData, ClassId, ExecutionData, StoredClass};
use ducat_method::credits::Credits;
use ducat_method::feasibility::Project;
use ducat_method::items::AnalysedMethod;
use ducat_method::nullness::{CertainMembers, Declarations};
use ducat_method::{Class, ClassItems, parameters};
use ducat_program::AnalysisError;
use ducat_program::ClassPath;
use ducat_program::relations::Request;
use ducat_project::ProjectExt;
use ducat_sources::SourceFinder;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Options;
use super::cache::{Cache, JudgedClass};
use super::hierarchy::ProjectHierarchy;
use crate::judge::{InlinedCode, Judge, SortedTests};
use crate::{ClassReport, DefinitionIndex, Report, Result, Scope, Skipped, Totals, scopes};

pub(crate) struct Builder<'b> {
    pub data: &'b ExecutionData,
    pub options: &'b Options<'b>,
    pub tests: SortedTests<'b>,
    finder: SourceFinder<'b>,
    hierarchy: ProjectHierarchy<'b>,
    // A report from the cache needs none of these. They are made on one thread, since a thread of the pool that waited
    // for others could take up a task that waits for it.
    project: OnceLock<Project<'b>>,
    enum_sizes: OnceLock<FxHashMap<&'b ClassName, usize>>,
    inlined: OnceLock<InlinedCode<'b>>,
}

/// What a scope adds to the work on each class. Method scope adds nothing.
pub(crate) trait Extension: Sync {
    /// The calls and writes that are to count as definitions of the object that they change.
    fn changes(&self, _class: ClassId) -> ClassChanges {
        ClassChanges::default()
    }

    /// Adds or replaces requirements in a class whose pairs, branches and lines have been judged.
    fn amend(&self, _class: &mut ClassReport, _judge: &mut Judge) {}
}

impl Extension for () {}

/// A class that the report is to have.
#[derive(Clone, Copy)]
struct Shown<'d> {
    id: ClassId,
    file: &'d StoredClass,
    stored: &'d ClassData,
}

/// What became of one stored class.
enum Outcome {
    Judged(Box<ClassReport>),
    Unreadable(Skipped),
    Generated,
    NotShown,
}

impl<'b> Builder<'b> {
    pub(super) fn new(data: &'b ExecutionData, options: &'b Options<'b>) -> Self {
        Self {
            data,
            options,
            tests: SortedTests::of(&data.tests),
            project: OnceLock::new(),
            finder: SourceFinder::new(options.project, options.source_folders),
            enum_sizes: OnceLock::new(),
            hierarchy: ProjectHierarchy::of(data),
            inlined: OnceLock::new(),
        }
    }

    /// What the proofs of infeasibility know of all the classes.
    pub fn project(&self) -> &Project<'b> {
        self.project.get_or_init(|| project_of(self.data))
    }

    /// What the copies of a class's inline functions and around advice did.
    pub fn credits_of(&self, class: &Class) -> Credits {
        self.inlined.get_or_init(|| InlinedCode::of(self.data)).credits(class)
    }

    /// The report of the classes that the options show. It is not counted yet.
    pub fn judge_classes(&self, extension: &impl Extension) -> Report {
        self.report_of(|shown| self.judge_class(shown, extension, None))
    }

    /// The same for a scope that can `finish` each class without its analysis, which may then come from the cache.
    pub fn judge_in_method_scope(&self, finish: impl Fn(&mut ClassReport) + Sync) -> Report {
        let path = self.options.cache.filter(|_| !self.options.keeps_proofs);
        let contents = path.and_then(|path| fs::read(path).ok()).unwrap_or_default();
        let cache = path.and_then(|path| Cache::open(path, &contents, self.data, self.has_paths()));
        let report = self.report_of(|shown| {
            let mut class = match cache.as_ref().and_then(|cache| cache.get(shown.id)) {
                Some(judged) => self.class_report(shown, judged),
                None => self.judge_class(shown, &(), cache.as_ref())?,
            };
            finish(&mut class);
            Ok(class)
        });
        cache.and_then(Cache::save);
        report
    }

    fn report_of(
        &self,
        judge_class: impl Fn(Shown) -> ducat_classfile::Result<ClassReport> + Sync,
    ) -> Report {
        let judge = |(&id, stored): (&ClassId, &ClassData)| {
            let outcome = self.outcome(id, stored, &judge_class);
            (self.options.on_class)();
            outcome
        };
        let mut report = Report {
            scope: self.options.scope,
            p_use: self.options.p_use,
            complete: self.data.is_complete(),
            tests: self.tests.list.clone(),
            project: self.options.project.clone(),
            ..Report::default()
        };
        for outcome in self.data.classes.par_iter().map(judge).collect::<Vec<_>>() {
            match outcome {
                Outcome::Judged(class) if !class.methods.is_empty() => report.classes.push(*class),
                Outcome::Judged(_) | Outcome::NotShown => {}
                Outcome::Unreadable(skipped) => report.skipped.push(skipped),
                Outcome::Generated => report.generated += 1,
            }
        }
        report.classes.sort_by(|one, other| (&one.name, &one.file).cmp(&(&other.name, &other.file)));
        report.index_classes();
        report.skipped.sort_by(|one, other| one.file.cmp(&other.file));
        report
    }

    fn outcome(
        &self,
        id: ClassId,
        stored: &ClassData,
        judge_class: impl Fn(Shown) -> ducat_classfile::Result<ClassReport>,
    ) -> Outcome {
        let Some(file) = &stored.file else { return Outcome::NotShown };
        if !file.inlined_from.is_empty() || !(self.options.shows)(&file.name) {
            return Outcome::NotShown;
        }
        if !self.options.shows_generated && self.data.generated.contains(&id) {
            return Outcome::Generated;
        }
        match judge_class(Shown { id, file, stored }) {
            Ok(mut class) => {
                // A large project has millions of requirements.
                for method in &mut class.methods {
                    method.requirements.shrink_to_fit();
                }
                class.methods.shrink_to_fit();
                class.definitions.shrink_to_fit();
                Outcome::Judged(class.into())
            }
            Err(error) => {
                Outcome::Unreadable(Skipped { file: file.origin.clone(), reason: error.to_string() })
            }
        }
    }

    fn has_paths(&self) -> bool {
        scopes::rules(self.options.scope).has_method_pairs && self.data.scopes().contains(Scope::Path)
    }

    fn judge_class(
        &self,
        shown @ Shown { id, file, stored }: Shown,
        extension: &impl Extension,
        cache: Option<&Cache>,
    ) -> ducat_classfile::Result<ClassReport> {
        let mut class = Class::parse(&file.bytes)?;
        let credits = self.credits_of(&class);
        class.changes = extension.changes(id);
        let enum_size = |name: &ClassName| self.enum_size(name);
        let (mut analysed, flows) = ClassItems::with_flows(&class, &enum_size);
        analysed.rule_out_failed_matches(&flows, &|one, other| self.hierarchy.is_disjoint(one, other));
        analysed.rule_out_nulls(&flows, &self.certain_in(&class, id));
        let has_paths = self.has_paths();
        if has_paths {
            analysed.add_paths(&flows, &enum_size);
        }
        let mut judge = Judge {
            id,
            class: &class,
            name: &file.name,
            stored,
            flows: &flows,
            project: self.project(),
            credits: &credits,
            tests: self.tests.covering(id),
            has_paths,
            keeps_proofs: self.options.keeps_proofs,
        };
        let source_in_package = class.source_in_package();
        let judged = JudgedClass {
            source_in_package: source_in_package.clone(),
            methods: analysed.methods.iter().filter_map(|method| judge.method(method)).collect(),
            definitions: analysed.definitions,
        };
        let mut report = ClassReport { changes: class.changes.clone(), ..self.class_report(shown, judged) };
        self.find_needless_parameters(&mut report, &flows);
        if let Some(cache) = cache {
            cache.add(&report, source_in_package.as_deref());
        }
        extension.amend(&mut report, &mut judge);
        Ok(report)
    }

    fn class_report(&self, Shown { id, file, stored }: Shown, mut judged: JudgedClass) -> ClassReport {
        for method in &mut judged.methods {
            method.criterion = scopes::rules(self.options.scope).criterion;
        }
        let project = self.options.project;
        let found = self.find_source(file, judged.source_in_package.as_deref());
        ClassReport {
            name: file.name.clone(),
            source_file: found.as_ref().map(|path| project.source_file(&project.resolve(path))),
            aligned_files: Default::default(),
            has_run: judged.methods.iter().any(|method| method.has_run && method.name != "<clinit>"),
            source: found.or(judged.source_in_package),
            id,
            module: self.data.project.module_of(&file.origin).into(),
            file: file.origin.clone(),
            loaded: stored.methods.is_some() || stored.refusal.is_some(),
            mismatch: file.mismatch,
            methods: judged.methods,
            definitions: judged.definitions.into(),
            definition_sites: Default::default(),
            changes: ClassChanges::default(),
            has_other_changes: false,
            totals: Totals::default(),
        }
    }

    fn find_needless_parameters(&self, class: &mut ClassReport, flows: &[AnalysedMethod]) {
        for method in class.methods.iter_mut().filter(|method| !method.unused.is_empty()) {
            let Some(AnalysedMethod { flow, .. }) = flows.iter().find(|flow| flow.index == method.index)
            else {
                continue;
            };
            let names = parameters::unread(flow);
            if names.is_empty()
                || self.hierarchy.dictates_parameters(flow.method.class.file.name, flow.method.member)
            {
                continue;
            }
            let is_needless = |&unused: &DefinitionIndex| {
                let definition = &class.definitions[unused];
                definition.at.is_none() && names.contains(&definition.variable.as_str())
            };
            method.needless_parameters = method.unused.iter().copied().filter(is_needless).collect();
        }
    }

    /// What the types say of the members that a class names, of the project or of a library.
    fn certain_in(&self, class: &Class, id: ClassId) -> CertainMembers {
        let find_class = |name: &ClassName| self.hierarchy.bytes_of(name);
        let mut members = Declarations::new(&find_class).certain_in(class);
        members.never_null.extend(self.data.never_null.get(&id).into_iter().flatten());
        members
    }

    /// How many constants an enum of the project has, by its internal name.
    pub fn enum_size(&self, name: &ClassName) -> Option<usize> {
        self.enum_sizes.get_or_init(|| enum_sizes(self.data)).get(name).copied()
    }

    /// The path of a class's source file, or if that is not found, its place in its package.
    pub fn source_path(&self, file: &StoredClass, class: &Class) -> Option<String> {
        let in_package = class.source_in_package();
        self.find_source(file, in_package.as_deref()).or(in_package)
    }

    fn find_source(&self, file: &StoredClass, in_package: Option<&str>) -> Option<String> {
        self.finder.find(&file.origin, in_package?)
    }
}

impl Options<'_> {
    /// Runs an analysis of the whole program, whose own classes are `classes`.
    pub(crate) fn analyse<T>(
        &self,
        classes: &[&[u8]],
        analysis: impl FnOnce(&ClassPath, &Request) -> std::result::Result<T, AnalysisError>,
    ) -> Result<T> {
        let program = self.whole_program;
        let libraries = (program.libraries)();
        let request = Request {
            analysis: program.analysis,
            main: program.main,
            budget: program.budget,
            shown: &self.selection(),
        };
        Ok(analysis(&ClassPath::new(classes, &[], &libraries), &request)?)
    }
}

/// The classes of some data, as the proofs of infeasibility see them.
pub fn project_of(data: &ExecutionData) -> Project<'_> {
    let files = data.classes.values().filter_map(|class| {
        let file = class.file.as_ref().filter(|file| file.inlined_from.is_empty())?;
        ClassFile::parse(&file.bytes).ok()
    });
    let mut project = Project::new(files);
    for (&class, constants) in &data.never_null {
        project.add_never_null(data.bytes_of(class), constants);
    }
    project
}

/// How many constants each enum of the data has, by its internal name.
pub(crate) fn enum_sizes(data: &ExecutionData) -> FxHashMap<&ClassName, usize> {
    data.classes.values().filter_map(|class| enum_size(&class.file.as_ref()?.bytes)).collect()
}

fn enum_size(bytes: &[u8]) -> Option<(&ClassName, usize)> {
    let class = ClassFile::parse(bytes).ok().filter(|class| class.super_name == b"java/lang/Enum")?;
    Some((class.name, class.fields.iter().filter(|field| field.is(access::ENUM)).count()))
}
