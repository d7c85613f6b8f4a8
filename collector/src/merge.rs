//! Joins the data of several runs.

use std::collections::{BTreeMap, BTreeSet};

use ducat_instrumenter::ClassId;
use ducat_project::{Project, is_outside, join};

use crate::{ClassCoverage, ClassFile, Coverage, Note, Record};

/// What two builds of one class share, wherever they were checked out: the module and the name.
type Identity = (String, String);

fn identity(project: &Project, file: &ClassFile) -> Identity {
    let module = if is_outside(&file.origin) { "" } else { project.module_of(&file.origin) };
    (module.into(), file.name.clone())
}

/// The class file, less what differs between machines in a path outside the project.
fn place(class: &ClassCoverage) -> Option<(String, String)> {
    let file = class.file.as_ref()?;
    let in_jar = || file.origin.rsplit_once("!/").map_or("", |(_, entry)| entry);
    Some((if is_outside(&file.origin) { in_jar() } else { &file.origin }.into(), file.name.clone()))
}

impl Coverage {
    /// Adds a shard. The order of shards does not matter, and one that is added twice counts once.
    /// Where shards have different builds of a class, each build that ran is kept, and a note names the class.
    pub fn merge(&mut self, shard: &Self) {
        let ours = self.builds(false);
        for (identity, theirs) in shard.builds(false) {
            if ours.get(&identity).is_some_and(|ours| !ours.is_subset(&theirs) && !theirs.is_subset(ours)) {
                self.notes.insert(Note::Differs { class: identity.1 });
            }
        }
        if self.has_class_scope() != shard.has_class_scope()
            && self.has_measurements()
            && shard.has_measurements()
        {
            self.class_scope.insert(false);
        }
        shard
            .has_measurements()
            .then(|| self.expect_scopes([shard.has_relation_scope(), shard.has_context_scope()]));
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
    pub fn append_to(&mut self, mut earlier: Self, is_gone: impl Fn(&ClassFile) -> bool) -> BTreeSet<String> {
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

    /// Prepares an earlier run for [`Self::append_to`]: in a class that has been compiled anew, each method that is
    /// still the same keeps its coverage.
    pub fn follow_recompiles(&mut self, later: &Self) {
        let builds = later.builds(false);
        let own = self.builds(false);
        for (identity, ids) in own {
            let only = |ids: &BTreeSet<ClassId>| ids.first().copied().filter(|_| ids.len() == 1);
            if let (Some(old), Some(new)) = (only(&ids), builds.get(&identity).and_then(only))
                && old != new
                && self.classes[&old].methods.is_some()
            {
                self.carry_over(old, new, later.bytes_of(new));
            }
        }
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
