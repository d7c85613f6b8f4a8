//! All that is known of one run, or of several that were merged.
//!
//! Evidence only grows: the order in which its records are added does not matter, and one that is added twice counts
//! once. So a journal may repeat what its ring has, and a damaged file still gives what is intact.

use std::collections::{BTreeMap, BTreeSet};

use crate::migration::migrate;
use crate::{
    ClassChanges, ClassData, ClassId, Footprints, Libraries, Note, ObservedCall, ObservedRead, Project,
    ReadTable, Record, RunTimes, Scope, ScopeSet, StoredClass, Tests, Trace,
};

/// What the probes observed, with the class files and all else that a report needs.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct ExecutionData {
    pub project: Project,
    pub classes: BTreeMap<ClassId, ClassData>,
    /// The classes whose sources the build generated.
    pub generated: BTreeSet<ClassId>,
    pub notes: BTreeSet<Note>,
    /// Empty unless a run told tests apart.
    pub tests: Tests,
    /// What the JVMs of a run that tells tests apart have used. It is not stored: the footprints are made of it.
    pub traces: Vec<Trace>,
    pub footprints: Footprints,
    pub times: Option<RunTimes>,
    /// The scopes of each run that is part of this data.
    pub(crate) run_scopes: BTreeSet<ScopeSet>,
    /// The reads of fields that context scope observed.
    pub reads: BTreeSet<ObservedRead>,
    /// The calls on the objects of each class that `run --states` named.
    pub calls: BTreeMap<String, BTreeSet<ObservedCall>>,
    /// What state scope took for definitions. Merged runs may disagree.
    pub changes: BTreeMap<ClassId, BTreeSet<ClassChanges>>,
    pub libraries: BTreeSet<Libraries>,
    /// The constants of each Kotlin class that name a library's method or field whose type rules `null` out.
    pub never_null: BTreeMap<ClassId, BTreeSet<u16>>,
    /// For each path of a class file, the build of it that was added last.
    newest: BTreeMap<String, ClassId>,
}

impl ExecutionData {
    /// Reads the records of a stored run, whichever release wrote them.
    pub fn from_records(records: Vec<Record>) -> Self {
        let mut data = Self::default();
        for record in migrate(records) {
            data.add(record);
        }
        data
    }

    /// Ignores a record that belongs to a session's settings, or that has meaning only within its journal.
    pub fn add(&mut self, record: Record) {
        match record {
            Record::Project(mut project) => {
                project.build.add(std::mem::take(&mut self.project.build));
                self.project = project;
            }
            Record::Build(build) => self.project.build.add(build),
            Record::Generated(classes) => self.generated.extend(classes),
            Record::Class(file) => self.add_class(file),
            Record::Evidence { class, methods } => {
                self.classes.entry(class).or_default().add_evidence(methods)
            }
            Record::Refused { class, reason } => self.classes.entry(class).or_default().add_refusal(reason),
            Record::Source { classes, stamp } => {
                for class in classes {
                    // A class whose own record was damaged has no use for its source.
                    if let Some(known) = self.classes.get_mut(&class) {
                        known.add_source(&stamp);
                    }
                }
            }
            Record::Note(note) => {
                self.notes.insert(note);
            }
            Record::Tests(tests) => self.tests.add(tests),
            Record::Trace(trace) => self.traces.push(trace),
            Record::Footprints(footprints) => self.footprints.add(footprints),
            Record::TestClasses(runs) => self.footprints.add_runs(runs),
            Record::Files(files) => self.footprints.add_files(files),
            Record::Times(times) => {
                self.times = Some(self.times.map_or(times, |known| known.merged_with(times)))
            }
            Record::RunScopes(scopes) => {
                self.run_scopes.insert(scopes | Scope::Method);
            }
            // `from_records` has turned these into `RunScopes`.
            Record::Scopes(_)
            | Record::ClassScope(_)
            | Record::RelationScope(_)
            | Record::ContextScope(_) => {}
            Record::Reads(table) => self.reads.append(&mut table.into_reads()),
            Record::Watched(class) => {
                self.calls.entry(class).or_default();
            }
            Record::Calls(calls) => {
                for call in calls {
                    self.calls.entry(call.class.clone()).or_default().insert(call);
                }
            }
            Record::Changes { class, changes } => {
                self.changes.entry(class).or_default().insert(changes);
            }
            Record::NeverNull { class, members } => self.never_null.entry(class).or_default().extend(members),
            Record::Libraries(libraries) => {
                self.libraries.insert(libraries);
            }
            Record::End
            | Record::Overrides(_)
            | Record::PerTest
            | Record::Watch(_)
            | Record::Explorer
            | Record::OptionsForChildren(_)
            | Record::FlowPlans { .. }
            | Record::Pooled { .. }
            | Record::PooledSites { .. }
            | Record::Sites { .. }
            | Record::Hits(_)
            | Record::Boundary { .. } => {}
        }
    }

    fn add_class(&mut self, file: StoredClass) {
        let id = ClassId::of(&file.bytes);
        if !file.mismatch {
            self.newest.insert(file.origin.clone(), id);
        }
        self.classes.entry(id).or_default().add_file(file);
    }

    /// Keeps only the version of each file that was added last.
    pub fn drop_outdated_classes(&mut self) {
        self.classes.retain(|id, class| {
            class.file.as_ref().is_none_or(|file| file.mismatch || self.newest.get(&file.origin) == Some(id))
        });
    }

    /// Where a JVM loaded one version of a file and another never ran, keeps the one that ran and marks it.
    pub fn prefer_loaded_classes(&mut self) {
        let mut loaded_paths = BTreeSet::new();
        for (id, class) in &mut self.classes {
            let Some(file) = &mut class.file else { continue };
            file.mismatch |= self.newest.get(&file.origin).is_some_and(|newest| newest != id);
            if class.methods.is_some() {
                loaded_paths.insert(file.origin.clone());
            }
        }
        self.classes.retain(|_, class| {
            class.methods.is_some()
                || class.file.as_ref().is_none_or(|file| !loaded_paths.contains(&file.origin))
        });
    }

    /// Empty if the class file is not in the data.
    pub fn bytes_of(&self, class: ClassId) -> &[u8] {
        self.classes.get(&class).and_then(|known| known.file.as_ref()).map_or(&[], |file| &file.bytes)
    }

    /// Whether any class of the project ran with probes.
    pub fn has_measurements(&self) -> bool {
        self.classes.values().any(|class| class.file.is_some() && class.methods.is_some())
    }

    /// The scopes that any of its runs recorded. Method scope is always among them.
    pub fn scopes(&self) -> ScopeSet {
        self.run_scopes.iter().fold(Scope::Method.into(), |all, &of_run| all | of_run)
    }

    /// The scopes that some of its runs recorded and others did not.
    pub fn partial_scopes(&self) -> ScopeSet {
        let recorded = self.scopes();
        self.run_scopes.iter().flat_map(|&of_run| recorded - of_run).collect()
    }

    pub fn is_complete(&self) -> bool {
        !self.notes.iter().any(|note| matches!(note, Note::Incomplete(_)))
    }

    /// The records that store it, the project's first. What is known only of classes that it no longer has is left out.
    pub fn records(&self) -> impl Iterator<Item = Record> {
        // The classes are most of the data, so each is copied only as it is written.
        let classes = self.classes.iter().flat_map(|(&id, class)| self.records_of_class(id, class));
        self.records_of_run()
            .into_iter()
            .chain(classes)
            .chain(self.records_of_tests())
            .chain(self.records_of_objects())
    }

    fn records_of_run(&self) -> Vec<Record> {
        let generated = self.generated.iter().copied().filter(|class| self.classes.contains_key(class));
        let mut records = vec![
            Record::Project(self.project.clone()),
            Record::Build(self.project.build.clone()),
            Record::Generated(generated.collect()),
        ];
        records.extend(self.notes.iter().cloned().map(Record::Note));
        records.extend(self.run_scopes.iter().copied().map(Record::RunScopes));
        records.extend(self.libraries.iter().cloned().map(Record::Libraries));
        records
    }

    fn records_of_class(&self, class: ClassId, known: &ClassData) -> Vec<Record> {
        let mut records = Vec::new();
        if let Some(file) = &known.file {
            records.push(Record::Class(file.clone()));
        }
        if let Some(methods) = &known.methods {
            records.push(Record::Evidence { class, methods: methods.values().cloned().collect() });
        }
        if let Some(reason) = &known.refusal {
            records.push(Record::Refused { class, reason: reason.clone() });
        }
        for stamp in &known.sources {
            records.push(Record::Source { classes: vec![class], stamp: stamp.clone() });
        }
        for changes in self.changes.get(&class).into_iter().flatten() {
            records.push(Record::Changes { class, changes: changes.clone() });
        }
        if let Some(members) = self.never_null.get(&class) {
            records.push(Record::NeverNull { class, members: members.clone() });
        }
        records
    }

    fn records_of_tests(&self) -> Vec<Record> {
        let mut records = Vec::new();
        if !self.tests.list.is_empty() {
            let mut tests = self.tests.clone();
            tests.classes.retain(|class, _| self.classes.contains_key(class));
            records.push(Record::Tests(tests));
        }
        records.extend(self.footprints.records());
        records.extend(self.times.map(Record::Times));
        records
    }

    /// The reads of objects' fields, and the calls on watched objects.
    fn records_of_objects(&self) -> Vec<Record> {
        let mut records = Vec::new();
        if !self.reads.is_empty() {
            let has_known_classes =
                |read: &&ObservedRead| read.frames().all(|frame| self.classes.contains_key(&frame.class));
            records.push(Record::Reads(ReadTable::of(self.reads.iter().filter(has_known_classes))));
        }
        for (class, calls) in &self.calls {
            records.push(Record::Watched(class.clone()));
            records.push(Record::Calls(calls.iter().cloned().collect()));
        }
        records
    }
}
