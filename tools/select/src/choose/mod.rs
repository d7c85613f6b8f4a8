//! Compares a run with the project as it is now.

mod doubts;
mod firewall;
mod reason;
mod time;

pub use reason::Reason;
pub use time::TimeShare;

use std::collections::{BTreeMap, BTreeSet};

use ducat_classfile::ClassFile;
use ducat_collector::{Coverage, Footprint, Footprints, Input, RunTimes};
use ducat_program::relations::Diagram;
use roaring::RoaringBitmap;

use crate::carry::{changed_inputs, is_gone};
use crate::changed_files::ChangedFiles;
use crate::checkout::class::Class;
use crate::checkout::sources::{Source, Sources};
use crate::checkout::{Checkout, modified};
use doubts::Doubts;
use firewall::Seeds;

/// Each class gets a reason for no more of the files that select them all.
const MAX_UNREAD_REASONS: usize = 100;

#[derive(Default)]
pub struct Choice {
    /// Every test class, with the reasons to run it. One that has none can be skipped.
    pub tests: BTreeMap<String, Vec<Reason>>,
    /// The changed files that no test is known to read.
    pub unread: Vec<String>,
    /// For each selected class, the names of its `@Nested` classes. A `*` stands for those that are not compiled yet.
    pub inner_tests: BTreeMap<String, Vec<String>>,
}

/// The test classes that wait for the firewall, by the changes since they were last known to be in order.
type Undecided<'c> = BTreeMap<Seeds<'c>, Vec<String>>;

/// `diagram` is of all the classes of the checkout. It is made only if some test needs it.
pub fn choose<E>(
    run: Option<&Coverage>,
    checkout: &Checkout,
    is_skipped: impl Fn(&str) -> bool,
    diagram: impl FnOnce() -> Result<Diagram, E>,
) -> Result<Choice, E> {
    let tests = checkout.test_classes().map(|it| (it.into(), Vec::new())).collect();
    let mut choice = Choice { tests, ..Choice::default() };
    let sources = Sources::read(checkout);
    let times = run.and_then(|run| run.times);
    let mut undecided = match (run, times, run.and_then(|run| run.footprints.files.as_ref())) {
        (Some(run), Some(times), Some(files)) => {
            let files = ChangedFiles::find(files, times.started, &run.footprints, checkout, &sources);
            choice.unread = files.unread;
            let undecided = if run.footprints.classes.is_empty() {
                choice.by_classes(run, times, checkout, &sources)
            } else {
                choice.by_footprints(&run.footprints, &files.read, checkout, &sources)
            };
            let unread = choice.unread.iter().take(MAX_UNREAD_REASONS).cloned().map(Reason::Unread);
            choice.add_for_all(unread.collect::<Vec<_>>());
            undecided
        }
        _ => {
            let uncompiled = sources.files.iter().filter(|it| it.classes.is_empty() && it.looks_like_test());
            choice.tests.extend(uncompiled.filter_map(|it| Some((it.main_class()?, Vec::new()))));
            choice.add_for_all([if times.is_some() { Reason::OldData } else { Reason::NoData }]);
            Undecided::new()
        }
    };
    for it in choice.tests.iter_mut().filter(|it| is_skipped(it.0)) {
        it.1.clear();
    }
    for tests in undecided.values_mut() {
        tests.retain(|it| !is_skipped(it) && choice.tests[it].is_empty());
    }
    let mut undecided =
        undecided.into_iter().filter(|(seeds, tests)| !seeds.is_empty() && !tests.is_empty()).peekable();
    if undecided.peek().is_some() {
        let diagram = firewall::with_reflection(diagram()?, checkout);
        for (seeds, tests) in undecided {
            let reasons = firewall::reasons(&diagram, &seeds);
            for test in tests {
                let family = checkout.family_of(&test).into_iter().map(|it| checkout.class(it).name.as_str());
                let reason = family.filter_map(|class| reasons.get(class)).next().cloned();
                choice.tests.entry(test).or_default().extend(reason);
            }
        }
    }
    for reasons in choice.tests.values_mut() {
        reasons.sort();
        reasons.dedup();
    }
    choice.add_inner_tests(checkout, &sources);
    Ok(choice)
}

impl Choice {
    pub fn selected(&self) -> impl Iterator<Item = (&str, &[Reason])> {
        self.tests
            .iter()
            .filter(|it| !it.1.is_empty())
            .map(|(class, reasons)| (class.as_str(), reasons.as_slice()))
    }

    fn add_for_all(&mut self, reasons: impl IntoIterator<Item = Reason>) {
        for reason in reasons {
            for it in self.tests.values_mut() {
                it.push(reason.clone());
            }
        }
    }

    fn add_doubts(&mut self, doubts: &Doubts) {
        for (class, reason) in &doubts.uncompiled_tests {
            self.tests.insert(class.clone(), vec![reason.clone()]);
        }
    }

    fn add_inner_tests(&mut self, checkout: &Checkout, sources: &Sources) {
        let uncompiled =
            sources.files.iter().filter(|it| it.is_newer_than_classes() && it.has_word("Nested"));
        let uncompiled: BTreeMap<_, _> =
            uncompiled.filter_map(|it| Some((it.main_class()?, &it.shown))).collect();
        for (class, reasons) in self.tests.iter().filter(|it| !it.1.is_empty()) {
            let mut inner: Vec<_> = checkout.inner_tests(class).into_iter().map(String::from).collect();
            let family = checkout.family_of(class).into_iter().map(|it| &checkout.class(it).name);
            for outer in BTreeSet::from_iter(family.chain([class])) {
                if uncompiled
                    .get(outer)
                    .is_some_and(|&file| reasons.contains(&Reason::NotCompiled(file.clone())))
                {
                    inner.push(format!("{outer}$*"));
                }
            }
            self.inner_tests.insert(class.clone(), inner);
        }
    }

    fn by_footprints<'c>(
        &mut self,
        all: &'c Footprints,
        read_files: &[String],
        checkout: &'c Checkout,
        sources: &Sources<'c>,
    ) -> Undecided<'c> {
        let changed = changed_inputs(all, checkout);
        let is_edited = |file: &Source| all.sources.get(&file.shown) != Some(&file.hash());
        let mut doubts = Doubts::find(checkout, sources, all, &changed, is_edited);
        doubts.add_generated(read_files, checkout, sources, all);
        for (class, reasons) in &mut self.tests {
            reasons.extend((!all.classes.contains_key(class)).then_some(Reason::New));
        }
        let mut undecided = Undecided::new();
        let mut classless = Vec::new();
        for (class, footprint) in &all.classes {
            if is_gone(class, all, checkout) || (footprint.tests.is_none() && !self.tests.contains_key(class))
            {
                continue;
            }
            let found = reasons_in(footprint, all, &changed, &doubts, checkout);
            if checkout.named(class).is_none() {
                if !found.is_empty() {
                    classless.push(Reason::Classless(class.clone()));
                }
                // It has a framework's name, and not that of a library's class.
                if class.starts_with('(') {
                    continue;
                }
            }
            let reasons = self.tests.entry(class.clone()).or_default();
            reasons.extend(found);
            if !checkout.has_run_whole(class, footprint) {
                let mut seeds = Seeds::new();
                for doubt in doubts.for_inputs(&footprint.unseen) {
                    seeds.extend(doubt.classes.iter().map(|&class| (class, Some(doubt.reason.clone()))));
                }
                for input in (&footprint.unseen & &changed).iter().map(|it| &all.inputs[it as usize].0) {
                    match input {
                        Input::Class(class) => drop(seeds.insert(class, None)),
                        Input::Constant { .. } => {}
                        _ => reasons.push(Reason::Unseen(input.clone())),
                    }
                }
                undecided.entry(seeds).or_default().push(class.clone());
            }
        }
        self.add_doubts(&doubts);
        self.add_for_all(classless);
        self.add_for_all(new_files(all, checkout).map(Reason::Inherited));
        undecided
    }

    /// After a run that did not tell tests apart. It has stored the measured classes, and for the rest only times tell.
    fn by_classes<'c>(
        &mut self,
        run: &Coverage,
        times: RunTimes,
        checkout: &'c Checkout,
        sources: &Sources<'c>,
    ) -> Undecided<'c> {
        let is_edited = |file: &Source| file.modified > Some(times.started);
        let doubts = Doubts::find(checkout, sources, &run.footprints, &RoaringBitmap::new(), is_edited);
        self.add_doubts(&doubts);
        self.add_for_all(times.has_failed.then_some(Reason::RunFailed));
        let layout = &checkout.layout;
        let libraries = layout.libraries.iter().filter(|jar| modified(jar) > Some(times.started));
        self.add_for_all(libraries.map(|jar| Reason::Unseen(Input::Library(layout.project.describe(jar)))));

        let mut stored = BTreeMap::<_, Class>::new();
        for file in
            run.classes.values().filter_map(|it| it.file.as_ref()).filter(|it| it.inlined_from.is_empty())
        {
            // One that does not parse has another hash than any that does.
            let _ = ClassFile::parse(&file.bytes)
                .and_then(|it| stored.entry(file.name.as_str()).or_default().add(&it));
        }
        let mut edited = BTreeMap::<_, bool>::new();
        for file in &sources.files {
            for &class in file.classes.iter() {
                *edited.entry(class).or_default() |= is_edited(file);
            }
        }
        let mut seeds = Seeds::new();
        for doubt in &doubts.uncompiled {
            seeds.extend(doubt.classes.iter().map(|&class| (class, Some(doubt.reason.clone()))));
        }
        for (number, class) in (0..).zip(&checkout.classes) {
            let old = stored.get(class.name.as_str());
            let by_time = || edited.get(&number).copied().unwrap_or(class.modified > Some(times.ended));
            if old.map_or_else(by_time, |old| old.hash() != class.hash()) {
                seeds.insert(&class.name, None);
                for (field, _) in class
                    .constants
                    .iter()
                    .filter(|it| old.is_none_or(|old| old.constants.get(it.0) != Some(it.1)))
                {
                    let reason = Reason::Constant(format!("{}.{field}", class.name));
                    for copier in sources.copiers(vec![field]) {
                        seeds.entry(&checkout.class(copier).name).or_insert(Some(reason.clone()));
                    }
                }
            }
        }
        [(seeds, self.tests.keys().cloned().collect())].into()
    }
}

fn reasons_in(
    footprint: &Footprint,
    all: &Footprints,
    changed: &RoaringBitmap,
    doubts: &Doubts,
    checkout: &Checkout,
) -> Vec<Reason> {
    let changes = |inputs: &RoaringBitmap| {
        let inputs = (inputs & changed).into_iter().map(|it| checkout.unmask(&all.inputs[it as usize].0));
        inputs.filter(|input| !matches!(input, Input::Constant { .. }))
    };
    let failure = if footprint.tests.is_some() { Reason::Failed } else { Reason::RunFailed };
    let mut reasons = Vec::from_iter(footprint.has_failed.then_some(failure));
    reasons.extend(changes(&footprint.used).map(Reason::Used));
    reasons.extend(changes(&footprint.inherited).map(|input| match input {
        Input::Unread(file) => Reason::Unread(file),
        _ => Reason::Inherited(input),
    }));
    let inputs = &footprint.used | &footprint.inherited;
    reasons.extend(
        doubts.for_inputs(&inputs).filter(|it| !it.inputs.is_disjoint(&inputs)).map(|it| it.reason.clone()),
    );
    reasons
}

/// The build files, and the libraries of `--class-path`, that no run has met.
fn new_files(all: &Footprints, checkout: &Checkout) -> impl Iterator<Item = Input> {
    let layout = &checkout.layout;
    let known = all.inputs.iter().map(|it| &it.0).collect::<BTreeSet<_>>();
    let builds = layout.build_files().into_iter().map(|it| Input::BuildFile(layout.project.describe(&it)));
    let libraries = layout.libraries.iter().map(|it| Input::Library(layout.project.describe(it)));
    builds.chain(libraries).filter(move |input| !known.contains(input))
}
