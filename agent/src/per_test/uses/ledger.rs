//! Decides on whose behalf each stretch of a JVM's life passes.

use std::collections::{BTreeSet, HashMap};
use std::thread::ThreadId;

use ducat_collector::{Owner, Part, Touch, Trace};
use roaring::RoaringBitmap;

/// Parts go by their positions in the trace.
#[derive(Default)]
pub struct Ledger {
    pub trace: Trace,
    numbers: HashMap<Touch, u32>,
    /// What has been touched since the last [`Self::cut`].
    touched: RoaringBitmap,
    /// Class files that have been read. Those that then load are no resources.
    class_files: Vec<(ThreadId, Touch)>,
    test_classes: HashMap<String, usize>,
    /// One entry for each test and container that is running.
    open: Vec<usize>,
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
        std::mem::take(&mut self.class_files).into_iter().for_each(|(_, touch)| self.add(touch));
        let touches = std::mem::take(&mut self.touched);
        if methods.is_empty() && touches.is_empty() {
            return;
        }
        if self.open.is_empty() && self.gap.is_none() {
            self.gap =
                Some(self.begin(Owner::Gap { previous: self.previous.map(|it| it as u32), next: None }));
        }
        let (parts, mut credit) = (&mut self.trace.parts, (methods, touches));
        // The tests depend on an initialiser as a whole, whichever thread ran what meanwhile.
        if !self.initialisers.is_empty() {
            let mut running = RoaringBitmap::new();
            for &(_, part) in &self.initialisers {
                if let Owner::Initialiser(method) = parts[part].owner {
                    running.insert(method);
                }
                parts[part].methods |= &credit.0;
                parts[part].touches |= &credit.1;
            }
            credit = (running, RoaringBitmap::new());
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
        self.open.iter().position(|&open| open == part).map(|position| self.open.remove(position));
        self.previous = Some(part);
    }
}
