//! Joins the data of several runs: shards from other machines, or a run and the one that it is appended to.
//!
//! Classes are matched by their contents. Two *builds* of a class have the same module and name, and other bytes.

use std::collections::{BTreeMap, BTreeSet};

use crate::{ClassData, ClassId, ExecutionData, Note, Project, Record, StoredClass, is_outside, join};

/// What the builds of one class share, wherever they were checked out.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ClassKey {
    /// Empty for the top module, and outside the project.
    module: String,
    name: String,
}

impl ClassKey {
    fn of(file: &StoredClass, project: &Project) -> Self {
        let module = if is_outside(&file.origin) { "" } else { project.module_of(&file.origin) };
        Self { module: module.into(), name: file.name.clone() }
    }
}

/// What the builds of one class file share. A class may have several files, as in a multi-release jar.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FileKey {
    /// Outside the project a path differs between machines, so that only the entry of a jar counts.
    path: String,
    name: String,
}

impl FileKey {
    fn of(class: &ClassData) -> Option<Self> {
        let file = class.file.as_ref()?;
        let path = if is_outside(&file.origin) {
            file.origin.rsplit_once("!/").map_or("", |(_, entry)| entry)
        } else {
            &file.origin
        };
        Some(Self { path: path.into(), name: file.name.clone() })
    }
}

/// The builds of each class.
#[derive(Default)]
struct Builds {
    /// As the project's files have them.
    compiled: BTreeMap<ClassKey, BTreeSet<ClassId>>,
    /// As a JVM loaded them, where that differs from the file.
    woven: BTreeMap<ClassKey, BTreeSet<ClassId>>,
}

impl ExecutionData {
    /// Adds a shard. The order of shards does not matter, and one that is added twice counts once.
    /// Where shards have different builds of a class, each build that ran is kept, and a note names the class.
    pub fn merge(&mut self, shard: &Self) {
        self.note_differing_builds(shard);
        self.merge_scopes(shard);
        // The globs still tell why a class is absent.
        add_globs(&mut self.project.include, &shard.project.include);
        add_globs(&mut self.project.exclude, &shard.project.exclude);
        for record in shard.records() {
            if !matches!(record, Record::Project(_) | Record::RunScopes(_)) {
                self.add(record);
            }
        }
    }

    fn note_differing_builds(&mut self, shard: &Self) {
        let own_builds = self.builds().compiled;
        for (class, theirs) in shard.builds().compiled {
            if let Some(ours) = own_builds.get(&class)
                && !ours.is_subset(&theirs)
                && !theirs.is_subset(ours)
            {
                self.notes.insert(Note::Differs { class: class.name });
            }
        }
    }

    /// Runs of which no evidence is left, as when all their classes were recompiled, give way to those that have some.
    fn merge_scopes(&mut self, shard: &Self) {
        match (self.has_evidence(), shard.has_evidence()) {
            (true, false) => {}
            (false, true) => self.run_scopes = shard.run_scopes.clone(),
            _ => self.run_scopes.extend(&shard.run_scopes),
        }
    }

    fn has_evidence(&self) -> bool {
        self.classes.values().any(|class| class.methods.is_some())
    }

    /// Ends a merge: a build of a class that never ran gives way to any other.
    pub fn drop_idle_builds(&mut self) {
        let loaded = self.classes.values().filter(|class| class.methods.is_some());
        let mut kept: BTreeSet<_> = loaded.filter_map(FileKey::of).collect();
        self.classes.retain(|_, class| {
            class.methods.is_some() || FileKey::of(class).is_none_or(|file| kept.insert(file))
        });
    }

    /// Adds an earlier run of the same project, less its classes that have been compiled anew or that `is_gone`
    /// picks. Gives the names of the recompiled ones that had run.
    pub fn append_to(
        &mut self,
        mut earlier: Self,
        is_gone: impl Fn(&StoredClass) -> bool,
    ) -> BTreeSet<String> {
        let builds = self.builds();
        let mut recompiled = BTreeSet::new();
        earlier.classes.retain(|id, class| {
            if self.classes.contains_key(id) {
                // This run will stamp its source anew.
                class.sources.clear();
                return true;
            }
            let Some(file) = &class.file else { return true };
            let key = ClassKey::of(file, &earlier.project);
            let is_compiled = builds.compiled.contains_key(&key);
            let is_woven = builds.woven.contains_key(&key);
            let is_replaced = if file.mismatch { is_woven } else { is_compiled };
            if !is_replaced {
                return is_compiled || is_woven || !is_gone(file);
            }
            if class.methods.is_some() && file.inlined_from.is_empty() {
                recompiled.insert(file.name.clone());
            }
            false
        });
        earlier.notes.retain(|note| match note {
            Note::Differs { class } => !recompiled.contains(class),
            Note::IdleGlob { .. } => false,
            _ => true,
        });
        earlier.tests.give_way_to(&self.tests);
        self.merge(&earlier);
        self.drop_idle_builds();
        recompiled
    }

    /// The classes that ran here and have been compiled anew in `later`, each as its old id and its new one.
    pub fn recompiled_in(&self, later: &Self) -> Vec<(ClassId, ClassId)> {
        let only = |ids: &BTreeSet<ClassId>| if ids.len() == 1 { ids.first().copied() } else { None };
        let later_builds = later.builds().compiled;
        let mut recompiled = Vec::new();
        for (class, ids) in self.builds().compiled {
            if let Some(old) = only(&ids)
                && let Some(new) = later_builds.get(&class).and_then(only)
                && old != new
                && self.classes[&old].methods.is_some()
            {
                recompiled.push((old, new));
            }
        }
        recompiled
    }

    /// Turns the data of a run in a module's folder into data of the whole build.
    pub fn move_into_module(&mut self, module: &str) {
        self.footprints.move_into_module(module);
        self.project.build.move_into(module);
        for file in self.classes.values_mut().filter_map(|class| class.file.as_mut()) {
            if !is_outside(&file.origin) {
                file.origin = join(module, &file.origin);
            }
        }
    }

    fn builds(&self) -> Builds {
        let mut builds = Builds::default();
        for (&id, class) in &self.classes {
            let Some(file) = &class.file else { continue };
            let alike = if file.mismatch { &mut builds.woven } else { &mut builds.compiled };
            alike.entry(ClassKey::of(file, &self.project)).or_default().insert(id);
        }
        builds
    }
}

fn add_globs(globs: &mut Vec<String>, more: &[String]) {
    globs.extend_from_slice(more);
    globs.sort();
    globs.dedup();
}
