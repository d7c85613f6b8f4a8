//! Decides on whose behalf each stretch of a JVM's life passes.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::thread::ThreadId;
use std::time::Instant;

use ducat_collector::{Owner, Part, TestClassRun, Touch, Trace};
use roaring::RoaringBitmap;

/// Parts go by their positions in the trace.
#[derive(Default)]
pub struct Ledger {
    pub trace: Trace,
    /// By test class.
    pub runs: BTreeMap<String, TestClassRun>,
    /// When a test or a container last started or ended.
    pub clock: Option<Instant>,
    numbers: HashMap<Touch, u32>,
    /// What has been touched since the last [`Self::cut`].
    touched: RoaringBitmap,
    /// Class files that have been read. Those that then load are no resources.
    class_files: Vec<(ThreadId, Touch)>,
    test_classes: HashMap<String, usize>,
    /// One entry for each test and container that is running.
    open: Vec<usize>,
    /// The static initialisers that are running, and the contexts that are being built.
    initialisers: Vec<(ThreadId, usize)>,
    /// The test class that ended last, and the gap since then, once anything has happened in it.
    previous: Option<usize>,
    gap: Option<usize>,
}

impl Ledger {
    pub fn touch(&mut self, thread: ThreadId, touch: Touch) {
        if matches!(&touch, Touch::Read(path) if path.extension().is_some_and(|it| it == "class")) {
            self.class_files.push((thread, touch));
        } else {
            self.add(touch);
        }
    }

    fn add(&mut self, touch: Touch) {
        let touches = &mut self.trace.touches;
        let number = self.numbers.entry(touch).or_insert_with_key(|touch| {
            touches.push(touch.clone());
            touches.len() as u32 - 1
        });
        self.touched.insert(*number);
    }

    /// A class is being defined from the file with this path in its folder.
    pub fn define(&mut self, thread: ThreadId, file: &str) {
        let is_it = |(reader, touch): &(_, _)| {
            *reader == thread && matches!(touch, Touch::Read(it) if it.ends_with(file))
        };
        self.class_files.retain(|read| !is_it(read));
    }

    /// Ends a stretch in which these methods ran. Every change of owners needs this first.
    pub fn cut(&mut self, methods: RoaringBitmap) {
        for (_, touch) in std::mem::take(&mut self.class_files) {
            self.add(touch);
        }
        let touches = std::mem::take(&mut self.touched);
        if methods.is_empty() && touches.is_empty() {
            return;
        }
        if self.open.is_empty() && self.gap.is_none() {
            self.gap =
                Some(self.begin(Owner::Gap { previous: self.previous.map(|it| it as u32), next: None }));
        }
        let parts = &mut self.trace.parts;
        let mut credit = (methods, touches);
        // The tests depend on an initialiser as a whole, whichever thread ran what meanwhile.
        if !self.initialisers.is_empty() {
            let mut running = (RoaringBitmap::new(), RoaringBitmap::new());
            for &(_, part) in &self.initialisers {
                if let Owner::Initialiser(method) = parts[part].owner {
                    running.0.insert(method);
                } else if let Some(&touch) = self.numbers.get(&Touch::Context(part as u32)) {
                    running.1.insert(touch);
                }
                parts[part].methods |= &credit.0;
                parts[part].touches |= &credit.1;
            }
            credit = running;
        }
        for &part in self.open.iter().chain(&self.gap) {
            parts[part].methods |= &credit.0;
            parts[part].touches |= &credit.1;
        }
    }

    fn begin(&mut self, owner: Owner) -> usize {
        self.trace.parts.push(Part { owner, methods: RoaringBitmap::new(), touches: RoaringBitmap::new() });
        self.trace.parts.len() - 1
    }

    pub fn start_initialiser(&mut self, thread: ThreadId, method: u32) {
        let part = self.begin(Owner::Initialiser(method));
        self.initialisers.push((thread, part));
        self.cut(RoaringBitmap::from([method]));
    }

    /// Any that the thread has started since must have thrown.
    pub fn end_initialiser(&mut self, thread: ThreadId, method: u32) {
        let parts = &self.trace.parts;
        if let Some(&(_, first)) =
            self.initialisers.iter().find(|it| parts[it.1].owner == Owner::Initialiser(method))
        {
            self.initialisers.retain(|&(runner, part)| runner != thread || part < first);
        }
    }

    pub fn start_context(&mut self, thread: ThreadId) {
        let part = self.begin(Owner::Context);
        self.initialisers.push((thread, part));
        self.add(Touch::Context(part as u32));
    }

    /// Gives the part that has built the context.
    pub fn end_context(&mut self, thread: ThreadId) -> Option<usize> {
        let parts = &self.trace.parts;
        let &(_, first) =
            self.initialisers.iter().rfind(|it| it.0 == thread && parts[it.1].owner == Owner::Context)?;
        self.initialisers.retain(|&(runner, part)| runner != thread || part < first);
        Some(first)
    }

    /// A thread that reports on tests is in no initialiser, so any that seems to be running has thrown.
    pub fn leave_initialisers(&mut self, thread: ThreadId) {
        self.initialisers.retain(|&(runner, _)| runner != thread);
    }

    pub fn is_initialising(&self) -> bool {
        !self.initialisers.is_empty()
    }

    /// The part of a test class.
    pub fn part_of(&mut self, class: &str) -> usize {
        self.test_classes.get(class).copied().unwrap_or_else(|| {
            let part =
                self.begin(Owner::Tests { class: class.into(), methods: BTreeSet::new(), has_failed: false });
            self.test_classes.insert(class.into(), part);
            part
        })
    }

    pub fn add_member(&mut self, suite: &str, member: &str) {
        self.part_of(suite);
        self.runs.entry(suite.into()).or_default().members.insert(member.into());
    }

    /// Divides the time since the last call among what is running. If nothing is, it was the set-up of `next`.
    fn keep_time(&mut self, next: usize) {
        let Some(since) = self.clock.replace(Instant::now()) else { return };
        let parts = if self.open.is_empty() { &[next][..] } else { &self.open };
        let share = since.elapsed() / parts.len() as u32;
        for &part in parts {
            if let Owner::Tests { class, .. } = &self.trace.parts[part].owner {
                self.runs.entry(class.clone()).or_default().time += share;
            }
        }
    }

    pub fn note(&mut self, part: usize, method: Option<&str>, is_failure: bool) {
        if let Owner::Tests { methods, has_failed, .. } = &mut self.trace.parts[part].owner {
            methods.extend(method.filter(|&it| !methods.contains(it)).map(String::from));
            *has_failed |= is_failure;
        }
    }

    pub fn times_open(&self, part: usize) -> usize {
        self.open.iter().filter(|&&open| open == part).count()
    }

    pub fn is_any_open(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn open(&mut self, part: usize) {
        self.keep_time(part);
        self.end_gap(part);
        self.open.push(part);
    }

    /// What has run since the last test class may have set this one up.
    pub fn end_gap(&mut self, part: usize) {
        if let Some(gap) = self.gap.take()
            && let Owner::Gap { next, .. } = &mut self.trace.parts[gap].owner
        {
            *next = Some(part as u32);
        }
        self.previous = Some(part);
    }

    pub fn close(&mut self, part: usize) {
        self.keep_time(part);
        self.open.iter().position(|&open| open == part).map(|position| self.open.remove(position));
        self.previous = Some(part);
    }
}
