//! What each test class depends on.
//!
//! A footprint has the hash that each of its inputs had when its class last ran. So it stays true whichever other
//! tests run later.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, SystemTime};

use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

use super::ProjectFiles;
use crate::{Record, is_outside, join};

/// Something that a test class can depend on.
///
/// Classes have dotted names, and paths start at the project's folder if they are inside it. In the
/// path of a file or resource that was absent, a name may be a [`crate::mask`].
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Input {
    /// The code of a method, which is named with its descriptor.
    Method {
        class: String,
        method: String,
    },
    /// A class's supertypes, members and annotations, or that there is no such class.
    Declarations(String),
    /// A value that the compiler copies into the classes that name it.
    Constant {
        class: String,
        field: String,
    },
    /// A class's declarations and all its code.
    Class(String),
    Resource(String),
    /// The properties files of a `ResourceBundle`, in every language.
    Bundle(String),
    File(String),
    /// Whether there is a file or a folder.
    Presence(String),
    /// The names in a folder.
    Listing(String),
    Library(String),
    BuildFile(String),
    /// A JDK, by its home. Without one, whichever `JAVA_HOME` and `PATH` lead to.
    Jdk(Option<String>),
    AllClasses,
    AllResources,
    /// A file that no test is known to read, and that has changed since the class ran.
    Unread(String),
    /// Whatever a class used whose result Gradle has reused. It always counts as changed.
    Reused,
}

impl Input {
    /// Whether it names a file, a folder or a resource.
    pub fn is_about_files(&self) -> bool {
        use Input::*;
        matches!(
            self,
            Resource(_) | Bundle(_) | File(_) | Presence(_) | Listing(_) | Library(_) | BuildFile(_)
        )
    }
}

/// The inputs of one test class. The sets are indexes into [`Footprints::inputs`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Footprint {
    /// What the class used itself.
    pub used: RoaringBitmap,
    /// What initialisers, discovery and earlier tests used on its behalf.
    pub inherited: RoaringBitmap,
    /// If some of its tests have not run: the whole project as it was, for the firewall to start from.
    pub unseen: RoaringBitmap,
    /// The names of its test methods that ran or were skipped, or `None` if the class did not run.
    pub tests: Option<BTreeSet<String>>,
    /// For a class that did not run: whether the run itself failed, and so may not have got to it.
    pub has_failed: bool,
}

impl Eq for Footprint {}

/// The footprint of each test class, and what else `ducat select` compares a checkout with.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Footprints {
    /// Each with its hash. An input is here once for each hash that a test class has seen.
    pub inputs: Vec<(Input, u64)>,
    /// By test class.
    pub classes: BTreeMap<String, Footprint>,
    /// The folders and jars of the project's classes, tests and resources.
    pub roots: BTreeSet<String>,
    /// The hash of each source file.
    pub sources: BTreeMap<String, u64>,
    /// By test class. It is stored in a record of its own.
    #[serde(skip)]
    pub runs: BTreeMap<String, TestClassRun>,
    /// `None` if no run has listed them. It is stored in a record of its own.
    #[serde(skip)]
    pub files: Option<ProjectFiles>,
}

/// How a test class last ran.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestClassRun {
    /// With its set-up. Classes that run at the same time divide it among them.
    pub time: Duration,
    /// If it is a suite: the project's test classes that it ran.
    pub members: BTreeSet<String>,
}

/// When the earliest run of the data took place, and whether the command of any failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunTimes {
    pub started: SystemTime,
    pub ended: SystemTime,
    pub has_failed: bool,
}

impl RunTimes {
    pub(crate) fn merged_with(self, other: Self) -> Self {
        let has_failed = self.has_failed || other.has_failed;
        Self { started: self.started.min(other.started), ended: self.ended.min(other.ended), has_failed }
    }
}

impl Footprint {
    /// Stands among the tests if the framework skipped the whole class.
    pub const EVERY_TEST: &str = "*";

    /// Whether any of these inputs is in any of its sets.
    pub fn has_any(&self, inputs: &RoaringBitmap) -> bool {
        [&self.used, &self.inherited, &self.unseen].iter().any(|set| !set.is_disjoint(inputs))
    }

    fn sets(&mut self) -> [&mut RoaringBitmap; 3] {
        [&mut self.used, &mut self.inherited, &mut self.unseen]
    }

    /// Adds the footprint from another run. A run in which the class did not run says nothing against one in which it
    /// did.
    fn add(&mut self, other: Self) {
        match (&mut self.tests, &other.tests) {
            (None, Some(_)) => {
                *self = other;
                return;
            }
            (Some(_), None) => return,
            (Some(tests), Some(more)) => tests.extend(more.iter().cloned()),
            (None, None) => {}
        }
        self.has_failed |= other.has_failed;
        self.used |= other.used;
        self.inherited |= other.inherited;
        self.unseen |= other.unseen;
    }
}

impl Footprints {
    pub fn inputs_of<'f>(&'f self, set: &'f RoaringBitmap) -> impl Iterator<Item = &'f Input> {
        set.iter().filter_map(|index| self.inputs.get(index as usize)).map(|(input, _)| input)
    }

    pub(crate) fn records(&self) -> Vec<Record> {
        let mut records = Vec::from_iter(self.files.clone().map(Record::Files));
        if !self.classes.is_empty() {
            records.push(Record::Footprints(Self { runs: BTreeMap::new(), files: None, ..self.clone() }));
        }
        if !self.runs.is_empty() {
            records.push(Record::TestClasses(self.runs.clone()));
        }
        records
    }

    pub(crate) fn add_files(&mut self, files: ProjectFiles) {
        match &mut self.files {
            Some(known) => known.add(files),
            None => self.files = Some(files),
        }
    }

    pub(crate) fn add_runs(&mut self, runs: BTreeMap<String, TestClassRun>) {
        for (class, run) in runs {
            let known = self.runs.entry(class).or_default();
            known.time = known.time.max(run.time);
            known.members.extend(run.members);
        }
    }

    /// `other` is a record, and so has neither runs nor files.
    pub(crate) fn add(&mut self, other: Self) {
        if self.classes.is_empty() && self.roots.is_empty() {
            *self = Self { runs: std::mem::take(&mut self.runs), files: self.files.take(), ..other };
            return;
        }
        let offset = self.inputs.len() as u32;
        self.inputs.extend(other.inputs);
        for (class, mut footprint) in other.classes {
            for set in footprint.sets() {
                *set = set.iter().filter_map(|index| index.checked_add(offset)).collect();
            }
            self.classes.entry(class).or_default().add(footprint);
        }
        self.roots.extend(other.roots);
        for (path, hash) in other.sources {
            // Where runs disagree either hash will do, but their order must not matter.
            let known = self.sources.entry(path).or_insert(hash);
            *known = hash.max(*known);
        }
        self.tidy();
    }

    /// Sorts the inputs, and drops those that repeat or that no class has.
    pub fn tidy(&mut self) {
        let mut wanted = RoaringBitmap::new();
        for set in self.classes.values_mut().flat_map(Footprint::sets) {
            wanted |= &*set;
        }
        let mut inputs: Vec<_> = std::mem::take(&mut self.inputs).into_iter().zip(0..).collect();
        inputs.retain(|&(_, index)| wanted.contains(index));
        inputs.sort();
        let mut new_indexes = HashMap::with_capacity(inputs.len());
        for (input, index) in inputs {
            if self.inputs.last() != Some(&input) {
                self.inputs.push(input);
            }
            new_indexes.insert(index, self.inputs.len() as u32 - 1);
        }
        for set in self.classes.values_mut().flat_map(Footprint::sets) {
            *set = set.iter().filter_map(|index| new_indexes.get(&index)).collect();
            set.optimize();
        }
    }

    pub(crate) fn move_into_module(&mut self, module: &str) {
        let moved = |path: &str| if is_outside(path) { path.into() } else { join(module, path) };
        for (input, _) in &mut self.inputs {
            if let Input::File(path)
            | Input::Presence(path)
            | Input::Listing(path)
            | Input::Library(path)
            | Input::Unread(path)
            | Input::BuildFile(path) = input
            {
                *path = moved(path);
            }
        }
        if let Some(files) = &mut self.files {
            files.move_into_module(module);
        }
        self.roots = self.roots.iter().map(|root| moved(root)).collect();
        self.sources = self.sources.iter().map(|(path, &hash)| (moved(path), hash)).collect();
    }
}
