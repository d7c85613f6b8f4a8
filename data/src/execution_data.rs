//! All that is known of a run. Adding records in any order, or twice, gives the same result.

use std::collections::{BTreeMap, BTreeSet};

use crate::migration::migrate;
use crate::{
    ClassChanges, ClassData, ClassId, Footprints, Libraries, MethodEvidence, Note, ObservedCall,
    ObservedRead, Project, ReadTable, Record, RunTimes, Scope, ScopeSet, SourceStamp, StateAndPath,
    StoredClass, Tests, Trace,
};

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct ExecutionData {
    pub project: Project,
    pub classes: BTreeMap<ClassId, ClassData>,
    /// The classes whose sources the build generated.
    pub generated: BTreeSet<ClassId>,
    pub notes: BTreeSet<Note>,
    /// Empty unless a run told tests apart.
    pub tests: Tests,
    /// What the JVMs of such a run used. It is not stored: the footprints are made of it.
    pub traces: Vec<Trace>,
    pub footprints: Footprints,
    pub times: Option<RunTimes>,
    /// The scopes of each run that is part of this data.
    run_scopes: BTreeSet<ScopeSet>,
    #[deprecated(note = "use partial_scopes()")]
    pub scopes: BTreeSet<StateAndPath>,
    #[deprecated(note = "use partial_scopes()")]
    pub class_scope: BTreeSet<bool>,
    #[deprecated(note = "use partial_scopes()")]
    pub relation_scope: BTreeSet<bool>,
    #[deprecated(note = "use partial_scopes()")]
    pub context_scope: BTreeSet<bool>,
    pub reads: BTreeSet<ObservedRead>,
    /// The calls on the objects of each class that `run --states` named.
    pub calls: BTreeMap<String, BTreeSet<ObservedCall>>,
    /// What state scope took for definitions. Merged runs may disagree.
    pub changes: BTreeMap<ClassId, BTreeSet<ClassChanges>>,
    pub libraries: BTreeSet<Libraries>,
    /// For each origin, the class that was added for it last.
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
                let known = self.classes.entry(class).or_default().methods.get_or_insert_default();
                for method in methods {
                    add_evidence(known, method);
                }
            }
            Record::Refused { class, reason } => {
                let known = &mut self.classes.entry(class).or_default().refusal;
                *known = known.take().max(Some(reason));
            }
            Record::Source { classes, stamp } => {
                for class in classes {
                    // A class whose own record was damaged has no use for its source.
                    if let Some(known) = self.classes.get_mut(&class)
                        && let Err(position) = known.sources.binary_search(&stamp)
                    {
                        known.sources.insert(position, stamp.clone());
                    }
                }
            }
            Record::Note(note) => drop(self.notes.insert(note)),
            Record::Tests(tests) => self.tests.add(tests),
            Record::Trace(trace) => self.traces.push(trace),
            Record::Footprints(footprints) => self.footprints.add(footprints),
            Record::TestClasses(runs) => self.footprints.add_runs(runs),
            Record::Files(files) => self.footprints.add_files(files),
            Record::Times(times) => self.times = Some(self.times.map_or(times, |known| known.with(times))),
            Record::RunScopes(scopes) => {
                self.run_scopes.insert(scopes | Scope::Method);
                self.update_deprecated_fields();
            }
            // TEMPORARY
            Record::Scopes(_)
            | Record::ClassScope(_)
            | Record::RelationScope(_)
            | Record::ContextScope(_) => {
                let earlier =
                    std::mem::take(&mut self.run_scopes).into_iter().flatten().collect::<ScopeSet>();
                if let Some(Record::RunScopes(scopes)) = migrate(vec![record]).pop() {
                    self.add(Record::RunScopes(scopes | earlier));
                }
            }
            Record::Reads(table) => self.reads.append(&mut table.into_reads().collect()),
            Record::Watched(class) => _ = self.calls.entry(class).or_default(),
            Record::Calls(calls) => {
                calls
                    .into_iter()
                    .for_each(|call| _ = self.calls.entry(call.class.clone()).or_default().insert(call));
            }
            Record::Changes { class, changes } => {
                self.changes.entry(class).or_default().insert(changes);
            }
            Record::Libraries(libraries) => drop(self.libraries.insert(libraries)),
            Record::End
            | Record::Overrides(_)
            | Record::PerTest
            | Record::Watch(_)
            | Record::Explorer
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
        let known = &mut self.classes.entry(id).or_default().file;
        if known.as_ref().is_none_or(|known| (file.mismatch, &file.origin) < (known.mismatch, &known.origin))
        {
            *known = Some(file);
        }
    }

    /// Keeps only the version of each file that was added last.
    pub fn drop_outdated_classes(&mut self) {
        self.classes.retain(|id, class| {
            class.file.as_ref().is_none_or(|file| file.mismatch || self.newest.get(&file.origin) == Some(id))
        });
    }

    /// Where a JVM loaded one version of a file and another never ran, keeps the one that ran and marks it.
    pub fn prefer_loaded_classes(&mut self) {
        let loaded = self.classes.values().filter(|class| class.methods.is_some());
        let loaded: BTreeSet<String> =
            loaded.filter_map(|it| Some(it.file.as_ref()?.origin.clone())).collect();
        self.classes.retain(|id, class| {
            let Some(file) = &mut class.file else { return true };
            file.mismatch |= self.newest.get(&file.origin).is_some_and(|newest| newest != id);
            class.methods.is_some() || !loaded.contains(&file.origin)
        });
    }

    /// Empty if the class file is not in the data.
    pub fn bytes_of(&self, class: ClassId) -> &[u8] {
        self.classes.get(&class).and_then(|it| it.file.as_ref()).map_or(&[], |file| &file.bytes)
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

    pub fn records(&self) -> impl Iterator<Item = Record> {
        let classes = self.classes.iter().flat_map(|(&class, known)| {
            let methods = known.methods.as_ref().map(|methods| methods.values().cloned().collect());
            let records = [
                known.file.clone().map(Record::Class),
                methods.map(|methods| Record::Evidence { class, methods }),
                known.refusal.clone().map(|reason| Record::Refused { class, reason }),
            ];
            let source =
                move |stamp: &SourceStamp| Record::Source { classes: vec![class], stamp: stamp.clone() };
            let changes = self.changes.get(&class).into_iter().flatten().cloned();
            let changes = changes.map(move |changes| Record::Changes { class, changes });
            records.into_iter().flatten().chain(known.sources.iter().map(source)).chain(changes)
        });
        let tests = (!self.tests.list.is_empty()).then(|| {
            let mut tests = self.tests.clone();
            tests.classes.retain(|class, _| self.classes.contains_key(class));
            Record::Tests(tests)
        });
        let tests = tests.into_iter().chain(self.footprints.records()).chain(self.times.map(Record::Times));
        let notes = self.notes.iter().cloned().map(Record::Note);
        let scopes = self.run_scopes.iter().copied().map(Record::RunScopes);
        let is_known = |read: &&ObservedRead| {
            read.stacks
                .iter()
                .flat_map(|stack| stack.iter())
                .all(|frame| self.classes.contains_key(&frame.class))
        };
        let reads = (!self.reads.is_empty())
            .then(|| Record::Reads(ReadTable::of(self.reads.iter().filter(is_known))));
        let calls = self.calls.iter().flat_map(|(class, calls)| {
            [Record::Watched(class.clone()), Record::Calls(calls.iter().cloned().collect())]
        });
        let about = notes.chain(scopes).chain(self.libraries.iter().cloned().map(Record::Libraries));
        let generated = self.generated.iter().copied().filter(|class| self.classes.contains_key(class));
        let build = Record::Build(self.project.build.clone());
        [Record::Project(self.project.clone()), build, Record::Generated(generated.collect())]
            .into_iter()
            .chain(about)
            .chain(classes)
            .chain(tests)
            .chain(reads)
            .chain(calls)
    }
}

fn add_evidence(known: &mut BTreeMap<u16, MethodEvidence>, mut added: MethodEvidence) {
    if let Some(earlier) = known.remove(&added.method) {
        // The shallower depth, since pairs that only one JVM probed would look missed in the other's work.
        added.depth = added.depth.max(earlier.depth);
        added.facts.extend(earlier.facts);
    }
    added.facts.sort_by_key(|&(fact, observed)| (fact, !observed));
    added.facts.dedup_by_key(|&mut (fact, _)| fact);
    known.insert(added.method, added);
}
