//! Joins the data of several runs.

use std::collections::{BTreeMap, BTreeSet};

use crate::{ClassData, ClassId, ExecutionData, Note, Project, Record, StoredClass, is_outside, join};

/// What two builds of one class share, wherever they were checked out: the module and the name.
type Identity = (String, String);

fn identity(project: &Project, file: &StoredClass) -> Identity {
    let module = if is_outside(&file.origin) { "" } else { project.module_of(&file.origin) };
    (module.into(), file.name.clone())
}

/// The class file, less what differs between machines in a path outside the project.
fn place(class: &ClassData) -> Option<(String, String)> {
    let file = class.file.as_ref()?;
    let in_jar = || file.origin.rsplit_once("!/").map_or("", |(_, entry)| entry);
    Some((if is_outside(&file.origin) { in_jar() } else { &file.origin }.into(), file.name.clone()))
}

impl ExecutionData {
    /// Adds a shard. The order of shards does not matter, and one that is added twice counts once.
    /// Where shards have different builds of a class, each build that ran is kept, and a note names the class.
    pub fn merge(&mut self, shard: &Self) {
        let ours = self.builds(false);
        for (identity, theirs) in shard.builds(false) {
            if ours.get(&identity).is_some_and(|ours| !ours.is_subset(&theirs) && !theirs.is_subset(ours)) {
                self.notes.insert(Note::Differs { class: identity.1 });
            }
        }
        // They still tell why a class is absent.
        let project = &mut self.project;
        for (globs, more) in
            [(&mut project.include, &shard.project.include), (&mut project.exclude, &shard.project.exclude)]
        {
            *globs = globs.iter().chain(more).cloned().collect::<BTreeSet<_>>().into_iter().collect();
        }
        for record in shard.records().filter(|it| !matches!(it, Record::Project(_))) {
            self.add(record);
        }
    }

    /// Ends a merge: a build of a class that never ran gives way to any other.
    pub fn drop_idle_builds(&mut self) {
        let ran = self.classes.values().filter(|class| class.methods.is_some());
        let mut taken: BTreeSet<_> = ran.filter_map(place).collect();
        self.classes
            .retain(|_, class| class.methods.is_some() || place(class).is_none_or(|it| taken.insert(it)));
    }

    /// Adds an earlier run of the same project, less its classes that have been compiled anew or that `is_gone`
    /// picks. Gives the names of the recompiled ones that had run.
    pub fn append_to(
        &mut self,
        mut earlier: Self,
        is_gone: impl Fn(&StoredClass) -> bool,
    ) -> BTreeSet<String> {
        let plain = self.builds(false);
        let woven = self.builds(true);
        let mut recompiled = BTreeSet::new();
        earlier.classes.retain(|id, class| {
            if self.classes.contains_key(id) {
                // This run will stamp its source anew.
                class.sources.clear();
                return true;
            }
            let Some(file) = &class.file else { return true };
            let identity = identity(&earlier.project, file);
            let alike = if file.mismatch { &woven } else { &plain };
            let is_replaced = alike.contains_key(&identity);
            if is_replaced && class.methods.is_some() && file.inlined_from.is_empty() {
                recompiled.insert(file.name.clone());
            }
            !is_replaced && (plain.contains_key(&identity) || woven.contains_key(&identity) || !is_gone(file))
        });
        earlier.notes.retain(|note| !matches!(note, Note::Differs { class } if recompiled.contains(class)));
        earlier.notes.retain(|note| !matches!(note, Note::IdleGlob { .. }));
        earlier.tests.give_way_to(&self.tests);
        self.merge(&earlier);
        self.drop_idle_builds();
        recompiled
    }

    /// The classes that ran here and have been compiled anew in `later`, each as its old id and its new one.
    pub fn recompiled_in(&self, later: &Self) -> Vec<(ClassId, ClassId)> {
        let only = |ids: &BTreeSet<ClassId>| if ids.len() == 1 { ids.first().copied() } else { None };
        let later_builds = later.builds(false);
        let mut recompiled = Vec::new();
        for (identity, ids) in self.builds(false) {
            if let Some(old) = only(&ids)
                && let Some(new) = later_builds.get(&identity).and_then(only)
                && old != new
                && self.classes[&old].methods.is_some()
            {
                recompiled.push((old, new));
            }
        }
        recompiled
    }

    /// Makes the data of a run in a module's folder that of the whole build.
    pub fn move_into_module(&mut self, module: &str) {
        self.footprints.move_into_module(module);
        self.project.build.move_into(module);
        let files = self.classes.values_mut().filter_map(|class| class.file.as_mut());
        for file in files.filter(|file| !is_outside(&file.origin)) {
            file.origin = join(module, &file.origin);
        }
    }

    fn builds(&self, mismatch: bool) -> BTreeMap<Identity, BTreeSet<ClassId>> {
        let mut builds = BTreeMap::<_, BTreeSet<_>>::new();
        for (&id, class) in &self.classes {
            if let Some(file) = class.file.as_ref().filter(|file| file.mismatch == mismatch) {
                builds.entry(identity(&self.project, file)).or_default().insert(id);
            }
        }
        builds
    }
}
