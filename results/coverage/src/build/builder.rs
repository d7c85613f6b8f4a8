//! What every scope builds its report with: the stored classes, analysed and judged in method scope.

use ducat_classfile::ClassName;
use ducat_classfile::{ClassFile, access};
use ducat_data::{ClassChanges, ClassData, ClassId, ExecutionData, StoredClass};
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
use super::hierarchy::ProjectHierarchy;
use crate::judge::{InlinedCode, Judge, SortedTests};
use crate::{ClassReport, DefinitionIndex, Report, Result, Scope, Skipped, Totals, scopes};

pub(crate) struct Builder<'b> {
    pub data: &'b ExecutionData,
    pub options: &'b Options<'b>,
    pub tests: SortedTests<'b>,
    /// What the proofs of infeasibility know of all the classes.
    pub project: Project<'b>,
    finder: SourceFinder<'b>,
    enum_sizes: FxHashMap<&'b ClassName, usize>,
    hierarchy: ProjectHierarchy<'b>,
    inlined: InlinedCode<'b>,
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
            project: project_of(data),
            finder: SourceFinder::new(options.project, options.source_folders),
            enum_sizes: enum_sizes(data),
            hierarchy: ProjectHierarchy::of(data),
            inlined: InlinedCode::of(data),
        }
    }

    /// The report of the classes that the options show. It is not counted yet.
    pub fn judge_classes(&self, extension: &impl Extension) -> Report {
        let judge = |(&id, stored): (&ClassId, &ClassData)| {
            let outcome = self.outcome(id, stored, extension);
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

    fn outcome(&self, id: ClassId, stored: &ClassData, extension: &impl Extension) -> Outcome {
        let Some(file) = &stored.file else { return Outcome::NotShown };
        if !file.inlined_from.is_empty() || !(self.options.shows)(&file.name) {
            return Outcome::NotShown;
        }
        if !self.options.shows_generated && self.data.generated.contains(&id) {
            return Outcome::Generated;
        }
        match Class::parse(&file.bytes) {
            Ok(class) => Outcome::Judged(self.judge_class(class, file, stored, extension).into()),
            Err(error) => {
                Outcome::Unreadable(Skipped { file: file.origin.clone(), reason: error.to_string() })
            }
        }
    }

    fn judge_class(
        &self,
        mut class: Class,
        file: &StoredClass,
        stored: &ClassData,
        extension: &impl Extension,
    ) -> ClassReport {
        let id = ClassId::of(&file.bytes);
        let credits = self.inlined.credits(&class);
        class.changes = extension.changes(id);
        let enum_size = |name: &ClassName| self.enum_size(name);
        let (mut analysed, flows) = ClassItems::with_flows(&class, &enum_size);
        analysed.rule_out_failed_matches(&flows, &|one, other| self.hierarchy.is_disjoint(one, other));
        analysed.rule_out_nulls(&flows, &self.certain_in(&class, id));
        let rules = scopes::rules(self.options.scope);
        let has_paths = rules.has_method_pairs && self.data.scopes().contains(Scope::Path);
        if has_paths {
            analysed.add_paths(&flows, &enum_size);
        }
        let mut judge = Judge {
            id,
            class: &class,
            name: &file.name,
            stored,
            flows: &flows,
            project: &self.project,
            credits: &credits,
            tests: self.tests.covering(id),
            criterion: rules.criterion,
            has_paths,
            keeps_proofs: self.options.keeps_proofs,
        };
        let project = self.options.project;
        let in_package = class.source_in_package();
        let found = self.find_source(file, in_package.as_deref());
        let mut report = ClassReport {
            name: file.name.clone(),
            source_file: found.as_ref().map(|path| project.source_file(&project.resolve(path))),
            aligned_files: Default::default(),
            has_run: false,
            source: found.or(in_package),
            id,
            module: self.data.project.module_of(&file.origin).into(),
            file: file.origin.clone(),
            loaded: stored.methods.is_some() || stored.refusal.is_some(),
            mismatch: file.mismatch,
            methods: analysed.methods.iter().filter_map(|method| judge.method(method)).collect(),
            definitions: analysed.definitions.into(),
            definition_sites: Default::default(),
            changes: class.changes.clone(),
            has_other_changes: false,
            totals: Totals::default(),
        };
        report.has_run = report.methods.iter().any(|method| method.has_run && method.name != "<clinit>");
        self.find_needless_parameters(&mut report, &flows);
        extension.amend(&mut report, &mut judge);
        // A large project has millions of requirements.
        for method in &mut report.methods {
            method.requirements.shrink_to_fit();
        }
        report.methods.shrink_to_fit();
        report.definitions.shrink_to_fit();
        report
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
        self.enum_sizes.get(name).copied()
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
    let files = data.classes.par_iter().filter_map(|(_, class)| {
        let file = class.file.as_ref().filter(|file| file.inlined_from.is_empty())?;
        ClassFile::parse(&file.bytes).ok()
    });
    let mut project = Project::new(files.collect::<Vec<_>>());
    for (&class, constants) in &data.never_null {
        project.add_never_null(data.bytes_of(class), constants);
    }
    project
}

/// How many constants each enum of the data has, by its internal name.
pub(crate) fn enum_sizes(data: &ExecutionData) -> FxHashMap<&ClassName, usize> {
    data.classes.par_iter().filter_map(|(_, class)| enum_size(&class.file.as_ref()?.bytes)).collect()
}

fn enum_size(bytes: &[u8]) -> Option<(&ClassName, usize)> {
    let class = ClassFile::parse(bytes).ok().filter(|class| class.super_name == b"java/lang/Enum")?;
    Some((class.name, class.fields.iter().filter(|field| field.is(access::ENUM)).count()))
}
