//! Builds the trace of a JVM: decides on whose behalf each stretch of its life passes.
//!
//! A *segment* gathers the methods and the accesses of one owner: a test class, a static initialiser, the building of
//! an application context, or the time between two test classes. Whenever the owners change, the caller
//! [ends the stretch](TraceBuilder::end_stretch), and what happened in it goes to all the segments that were open.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::thread::ThreadId;
use std::time::Instant;

use ducat_data::{RuntimeAccess, SegmentOwner, TestClassRun, Trace, TraceSegment};
use roaring::RoaringBitmap;

/// A position among the segments of the trace.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SegmentIndex(u32);

/// A static initialiser that is running, or an application context that is being built.
struct Initialisation {
    thread: ThreadId,
    segment: SegmentIndex,
}

/// What happened in a stretch, by the numbers that the trace has for it.
#[derive(Default)]
struct Activity {
    methods: RoaringBitmap,
    accesses: RoaringBitmap,
}

#[derive(Default)]
pub struct TraceBuilder {
    pub trace: Trace,
    /// By test class.
    pub runs: BTreeMap<String, TestClassRun>,
    /// When a test or a container last started or ended.
    pub clock: Option<Instant>,
    access_numbers: HashMap<RuntimeAccess, u32>,
    accesses_in_stretch: RoaringBitmap,
    /// Class files that a thread has read. Those that it then defines are no resources.
    class_file_reads: Vec<(ThreadId, RuntimeAccess)>,
    test_classes: HashMap<String, SegmentIndex>,
    /// The segment of its class, for each test and container that is running.
    open: Vec<SegmentIndex>,
    initialisations: Vec<Initialisation>,
    /// The test class that ended last.
    previous: Option<SegmentIndex>,
    /// The time since then, once anything has happened in it.
    between_classes: Option<SegmentIndex>,
}

impl TraceBuilder {
    fn owner(&self, segment: SegmentIndex) -> &SegmentOwner {
        &self.trace.parts[segment.0 as usize].owner
    }

    fn owner_mut(&mut self, segment: SegmentIndex) -> &mut SegmentOwner {
        &mut self.trace.parts[segment.0 as usize].owner
    }

    fn add_segment(&mut self, owner: SegmentOwner) -> SegmentIndex {
        self.trace.parts.push(TraceSegment {
            owner,
            methods: RoaringBitmap::new(),
            touches: RoaringBitmap::new(),
        });
        SegmentIndex(self.trace.parts.len() as u32 - 1)
    }

    pub fn note_access(&mut self, thread: ThreadId, access: RuntimeAccess) {
        match &access {
            RuntimeAccess::Read(path) if path.extension().is_some_and(|extension| extension == "class") => {
                self.class_file_reads.push((thread, access));
            }
            _ => self.add_access(access),
        }
    }

    /// A test gets the application context that this segment has built.
    pub fn note_context(&mut self, built_in: SegmentIndex) {
        self.add_access(RuntimeAccess::Context(built_in.0));
    }

    fn add_access(&mut self, access: RuntimeAccess) {
        let accesses = &mut self.trace.touches;
        let number = self.access_numbers.entry(access).or_insert_with_key(|access| {
            accesses.push(access.clone());
            accesses.len() as u32 - 1
        });
        self.accesses_in_stretch.insert(*number);
    }

    /// A class is being defined from the file with this path in its folder.
    pub fn note_definition(&mut self, thread: ThreadId, file: &str) {
        self.class_file_reads.retain(|(reader, access)| {
            !(*reader == thread && matches!(access, RuntimeAccess::Read(path) if path.ends_with(file)))
        });
    }

    /// Ends a stretch in which these methods ran. Every change of owners needs this first.
    pub fn end_stretch(&mut self, methods: RoaringBitmap) {
        for (_, access) in std::mem::take(&mut self.class_file_reads) {
            self.add_access(access);
        }
        let mut activity = Activity { methods, accesses: std::mem::take(&mut self.accesses_in_stretch) };
        if activity.methods.is_empty() && activity.accesses.is_empty() {
            return;
        }
        if self.open.is_empty() && self.between_classes.is_none() {
            let previous = self.previous.map(|segment| segment.0);
            self.between_classes = Some(self.add_segment(SegmentOwner::Gap { previous, next: None }));
        }
        if !self.initialisations.is_empty() {
            for initialisation in &self.initialisations {
                activity.add_to(&mut self.trace, initialisation.segment);
            }
            // The tests depend on an initialisation as a whole, whichever thread ran what meanwhile.
            activity = self.running_initialisations();
        }
        for &segment in self.open.iter().chain(&self.between_classes) {
            activity.add_to(&mut self.trace, segment);
        }
    }

    /// The methods and the accesses that stand for the initialisations.
    fn running_initialisations(&self) -> Activity {
        let mut running = Activity::default();
        for &Initialisation { segment, .. } in &self.initialisations {
            if let SegmentOwner::Initialiser(method) = *self.owner(segment) {
                running.methods.insert(method);
            } else if let Some(&access) = self.access_numbers.get(&RuntimeAccess::Context(segment.0)) {
                running.accesses.insert(access);
            }
        }
        running
    }

    pub fn start_initialiser(&mut self, thread: ThreadId, method: u32) {
        let segment = self.add_segment(SegmentOwner::Initialiser(method));
        self.initialisations.push(Initialisation { thread, segment });
        self.end_stretch(RoaringBitmap::from([method]));
    }

    pub fn end_initialiser(&mut self, thread: ThreadId, method: u32) {
        let mut segments = self.initialisations.iter().map(|running| running.segment);
        if let Some(ended) =
            segments.find(|&segment| *self.owner(segment) == SegmentOwner::Initialiser(method))
        {
            self.end_initialisations_from(thread, ended);
        }
    }

    pub fn start_context(&mut self, thread: ThreadId) {
        let segment = self.add_segment(SegmentOwner::Context);
        self.initialisations.push(Initialisation { thread, segment });
        self.note_context(segment);
    }

    /// Gives the segment that has built the application context.
    pub fn end_context(&mut self, thread: ThreadId) -> Option<SegmentIndex> {
        let on_thread = self.initialisations.iter().filter(|running| running.thread == thread);
        let ended = on_thread
            .map(|running| running.segment)
            .rfind(|&segment| *self.owner(segment) == SegmentOwner::Context)?;
        self.end_initialisations_from(thread, ended);
        Some(ended)
    }

    /// Any that the thread has started since `first` must have thrown.
    fn end_initialisations_from(&mut self, thread: ThreadId, first: SegmentIndex) {
        self.initialisations.retain(|running| running.thread != thread || running.segment < first);
    }

    /// A thread that reports on tests is in no initialiser, so any that seems to be running has thrown.
    pub fn end_all_initialisations(&mut self, thread: ThreadId) {
        self.end_initialisations_from(thread, SegmentIndex(0));
    }

    pub fn is_initialising(&self) -> bool {
        !self.initialisations.is_empty()
    }

    pub fn segment_of_test_class(&mut self, class: &str) -> SegmentIndex {
        if let Some(&segment) = self.test_classes.get(class) {
            return segment;
        }
        let owner = SegmentOwner::Tests { class: class.into(), methods: BTreeSet::new(), has_failed: false };
        let segment = self.add_segment(owner);
        self.test_classes.insert(class.into(), segment);
        segment
    }

    pub fn add_to_suite(&mut self, suite: &str, member: &str) {
        self.segment_of_test_class(suite);
        self.runs.entry(suite.into()).or_default().members.insert(member.into());
    }

    pub fn note_test_method(&mut self, class: SegmentIndex, method: &str) {
        if let SegmentOwner::Tests { methods, .. } = self.owner_mut(class) {
            methods.insert(method.into());
        }
    }

    pub fn note_failure(&mut self, class: SegmentIndex) {
        if let SegmentOwner::Tests { has_failed, .. } = self.owner_mut(class) {
            *has_failed = true;
        }
    }

    /// How many tests and containers of a class are running.
    pub fn times_open(&self, class: SegmentIndex) -> usize {
        self.open.iter().filter(|&&open| open == class).count()
    }

    pub fn is_any_open(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn open(&mut self, class: SegmentIndex) {
        self.keep_time(class);
        self.arrive_at(class);
        self.open.push(class);
    }

    /// Ends the time between two test classes. What has run in it may have set this one up.
    pub fn arrive_at(&mut self, class: SegmentIndex) {
        if let Some(between) = self.between_classes.take()
            && let SegmentOwner::Gap { next, .. } = self.owner_mut(between)
        {
            *next = Some(class.0);
        }
        self.previous = Some(class);
    }

    pub fn close(&mut self, class: SegmentIndex) {
        self.keep_time(class);
        if let Some(position) = self.open.iter().position(|&open| open == class) {
            self.open.remove(position);
        }
        self.previous = Some(class);
    }

    /// Divides the time since the last call among what is running. If nothing is, it was the set-up of `next`.
    fn keep_time(&mut self, next: SegmentIndex) {
        let Some(since) = self.clock.replace(Instant::now()) else { return };
        let running = if self.open.is_empty() { vec![next] } else { self.open.clone() };
        let share = since.elapsed() / running.len() as u32;
        for segment in running {
            if let SegmentOwner::Tests { class, .. } = self.owner(segment) {
                self.runs.entry(class.clone()).or_default().time += share;
            }
        }
    }
}

impl Activity {
    fn add_to(&self, trace: &mut Trace, segment: SegmentIndex) {
        let segment = &mut trace.parts[segment.0 as usize];
        segment.methods |= &self.methods;
        segment.touches |= &self.accesses;
    }
}
