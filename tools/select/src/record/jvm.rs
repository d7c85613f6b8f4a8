//! Finds all that each test class of one JVM depends on: what it ran, and what ran earlier on its behalf.
//!
//! Much code runs only once in a JVM, for whichever test comes first. A later test that would have run it, had it
//! been alone, inherits it:
//!
//! | The test class | It inherits |
//! |---|---|
//! | Uses a class | The static initialisers of that and its supertypes |
//! | Reads a field that serves as a cache | The code that filled the cache |
//! | Is handed a Spring context | The building of that context |
//! | Calls a method on an object that it did not make | The earlier segments that made such objects |
//! | Runs after a gap, or has code that ran in one | That gap, which may have set it up |
//!
//! What it inherits may use more classes and caches, so the first four rules are applied until nothing is added.

use std::collections::{BTreeSet, HashSet};
use std::ops::BitOrAssign;

use ducat_classfile::access;
use ducat_data::{RuntimeAccess, SegmentOwner, Trace, TraceSegment};
use roaring::RoaringBitmap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::method::Field;
use super::methods::{Methods, TracedMethods, unprobed_in};
use crate::checkout::{Checkout, ClassIndex, Layout, has_extension};

/// Libraries tend to read files with these endings once, and to keep what is in them.
const SETTINGS: [&str; 4] = [".properties", ".yml", ".yaml", ".conf"];

/// Some of what a JVM did.
#[derive(Clone, Default, PartialEq)]
pub struct Usage {
    /// Numbers in [`Methods`].
    pub methods: RoaringBitmap,
    /// Positions in [`Trace::touches`].
    pub accesses: RoaringBitmap,
}

impl BitOrAssign<&Usage> for Usage {
    fn bitor_assign(&mut self, other: &Usage) {
        self.methods |= &other.methods;
        self.accesses |= &other.accesses;
    }
}

/// The methods that ran between two test classes.
struct Gap {
    /// The methods that belong to some test class.
    of_tests: RoaringBitmap,
    /// The methods that no method of a test class can have called.
    for_all: RoaringBitmap,
}

/// Segments go by their positions in the trace.
pub struct Jvm<'r> {
    checkout: &'r Checkout,
    methods: &'r Methods<'r>,
    trace: &'r Trace,
    pub segments: Vec<Usage>,
    unprobed_methods: RoaringBitmap,
    initialisers: FxHashMap<ClassIndex, Usage>,
    /// The segments that made objects of each class.
    constructing_segments: FxHashMap<ClassIndex, BTreeSet<usize>>,
    gaps: FxHashMap<usize, Gap>,
    /// For each field that outlives a test, what has worked out its contents.
    caches: FxHashMap<&'r Field, Usage>,
    /// The accesses to resources that a library seems to have asked for by itself.
    settings: RoaringBitmap,
}

impl<'r> Jvm<'r> {
    /// `test_code` are the classes that belong to some test class.
    pub fn new(
        checkout: &'r Checkout,
        methods: &'r Methods<'r>,
        trace: &'r Trace,
        test_code: &HashSet<ClassIndex>,
    ) -> Self {
        let traced = TracedMethods::of(trace, checkout);
        let usage_of = |segment: &TraceSegment| Usage {
            methods: methods.renumber(&segment.methods, &traced),
            accesses: accesses_that_count(segment, trace, &checkout.layout),
        };
        let mut jvm = Self {
            checkout,
            methods,
            trace,
            segments: trace.parts.iter().map(usage_of).collect(),
            unprobed_methods: methods.renumber(&unprobed_in(trace), &traced),
            initialisers: FxHashMap::default(),
            constructing_segments: FxHashMap::default(),
            gaps: FxHashMap::default(),
            caches: FxHashMap::default(),
            settings: RoaringBitmap::new(),
        };
        for (position, usage) in jvm.segments.iter().enumerate() {
            for constructor in methods.among(&usage.methods).filter(|method| method.is_constructor()) {
                jvm.constructing_segments.entry(constructor.class).or_default().insert(position);
            }
            match trace.parts[position].owner {
                SegmentOwner::Initialiser(number) => {
                    if let Some(initialiser) = traced.get(number) {
                        *jvm.initialisers.entry(initialiser.class).or_default() |= usage;
                    }
                }
                SegmentOwner::Gap { .. } => {
                    let of_tests = methods.in_classes(&usage.methods, |class| test_code.contains(&class));
                    let for_all = &usage.methods - methods.reach(of_tests.clone(), &usage.methods);
                    jvm.gaps.insert(position, Gap { of_tests, for_all });
                }
                SegmentOwner::Tests { .. } | SegmentOwner::Context => {}
            }
        }
        jvm.caches = jvm.find_caches();
        jvm.settings = jvm.find_settings();
        jvm
    }

    fn access(&self, position: u32) -> &'r RuntimeAccess {
        &self.trace.touches[position as usize]
    }

    /// The accesses of a usage that are of a kind.
    fn accesses_of(&self, usage: &Usage, is_wanted: impl Fn(&RuntimeAccess) -> bool) -> RoaringBitmap {
        usage.accesses.iter().filter(|&position| is_wanted(self.access(position))).collect()
    }

    /// What a static initialiser or the building of a context makes is kept for later tests.
    fn is_initialiser(&self, segment: usize) -> bool {
        matches!(self.trace.parts[segment].owner, SegmentOwner::Initialiser(_) | SegmentOwner::Context)
    }

    /// A field outlives a test if it is static, or if an initialiser made an object that has it.
    fn outlives_tests(&self, field: &Field) -> bool {
        let mut constructing = self.constructing_segments.get(&field.class).into_iter().flatten();
        field.is_static || constructing.any(|&segment| self.is_initialiser(segment))
    }

    fn find_caches(&self) -> FxHashMap<&'r Field, Usage> {
        let mut caches = FxHashMap::<_, Usage>::default();
        for (position, segment) in self.segments.iter().enumerate() {
            for number in &segment.methods {
                for field in
                    self.methods.get(number).filled_fields.iter().filter(|field| self.outlives_tests(field))
                {
                    let cache = caches.entry(field).or_default();
                    if field.is_static && self.is_initialiser(position) {
                        // As when a class registers itself with another.
                        *cache |= segment;
                    } else {
                        *cache |= &self.work_of(number, segment);
                    }
                }
            }
        }
        caches
    }

    /// What a method may have done in a segment, with its callees.
    fn work_of(&self, method: u32, segment: &Usage) -> Usage {
        let methods = self.methods.reach([method].into(), &segment.methods);
        let may_read_files = self.methods.among(&methods).any(|method| method.may_read_files);
        let accesses =
            if may_read_files { self.accesses_of(segment, is_about_file) } else { RoaringBitmap::new() };
        Usage { methods, accesses }
    }

    fn find_settings(&self) -> RoaringBitmap {
        let is_named_in_code =
            |file: &str| self.methods.all().flat_map(|method| &method.texts).any(|text| text.ends_with(file));
        let is_setting = |access: &RuntimeAccess| {
            let RuntimeAccess::Resource(name) = access else { return false };
            let (folder, file) = name.rsplit_once('/').unwrap_or(("", name));
            let is_usual = ["", "mockito-extensions"].contains(&folder)
                || folder.starts_with("META-INF")
                || SETTINGS.iter().any(|ending| file.ends_with(ending));
            is_usual && !file.ends_with(".class") && !is_named_in_code(file)
        };
        (0..self.trace.touches.len() as u32).filter(|&position| is_setting(self.access(position))).collect()
    }

    /// All that the test class of a segment depends on. `own_classes` make up that class.
    pub fn needs_of(&self, test: usize, own_classes: &[ClassIndex]) -> Usage {
        let mut needs = self.segments[test].clone();
        needs.methods |= &self.unprobed_methods;
        let contexts = self.accesses_of(&needs, |access| matches!(access, RuntimeAccess::Context(_)));
        for (position, segment) in self.segments.iter().enumerate() {
            if self.trace.is_tangled {
                // Test classes overlapped, and nothing tells whose set-up ran when.
                needs |= segment;
            } else {
                self.add_gap(&mut needs, position, test, own_classes);
            }
        }
        for earlier in &self.segments[..test] {
            needs.accesses |= &earlier.accesses & &self.settings;
            // A library's bean may keep what it read for an earlier test, such as a template.
            if !earlier.accesses.is_disjoint(&contexts) {
                needs.accesses |= self.accesses_of(earlier, is_read_of_data);
            }
        }
        self.close(&mut needs, test, own_classes);
        needs
    }

    /// Adds what a test class needs of the segment at `position`, if that is a gap.
    fn add_gap(&self, needs: &mut Usage, position: usize, test: usize, own_classes: &[ClassIndex]) {
        let SegmentOwner::Gap { previous, next } = self.trace.parts[position].owner else { return };
        let segment = &self.segments[position];
        let Gap { of_tests, for_all } = &self.gaps[&position];
        let own = self.methods.in_classes(of_tests, |class| own_classes.contains(&class));
        let is_adjacent = [previous, next].contains(&Some(test as u32));
        if is_adjacent || !own.is_empty() {
            needs.methods |= (&segment.methods - of_tests) | self.methods.reach(own, &segment.methods);
            needs.accesses |= &segment.accesses;
        } else if previous.is_none() {
            // What ran before the first test class may have set up any.
            needs.methods |= for_all;
            needs.accesses |= &segment.accesses;
        }
    }

    /// Adds initialisers, caches, contexts and the making of objects, until nothing is added.
    fn close(&self, needs: &mut Usage, test: usize, own_classes: &[ClassIndex]) {
        let mut handled = Usage::default();
        let mut initialised = FxHashSet::default();
        // Of its nested classes, only the annotations are sure to be read.
        let mut used_classes: Vec<_> = own_classes.iter().flat_map(|&class| self.enums_of(class)).collect();
        while *needs != handled || !used_classes.is_empty() {
            let new = Usage {
                methods: &needs.methods - &handled.methods,
                accesses: &needs.accesses - &handled.accesses,
            };
            handled = needs.clone();
            used_classes.extend(self.classes_used_by(&new));
            self.add_caches_and_contexts(needs, &new);
            self.add_initialisers(needs, std::mem::take(&mut used_classes), &mut initialised);
            // This comes last, since all else may still make the objects.
            if *needs == handled {
                for segment in self.makers_of_leftovers(needs, test) {
                    *needs |= &self.segments[segment];
                }
            }
        }
    }

    /// The classes that must have been initialised for this usage.
    fn classes_used_by(&self, usage: &Usage) -> Vec<ClassIndex> {
        let mut classes = Vec::new();
        for method in self.methods.among(&usage.methods) {
            classes.push(method.class);
            classes.extend(&method.reads_statics_of);
            classes.extend(
                method.mentioned_classes.iter().filter(|&&class| self.checkout.class(class).is_enum()),
            );
        }
        for position in &usage.accesses {
            if let RuntimeAccess::Named(class) = self.access(position) {
                classes.extend(self.checkout.index_of(class));
            }
        }
        classes
    }

    /// Adds the filling of the caches that `new` reads, and the building of the contexts that it is handed.
    fn add_caches_and_contexts(&self, needs: &mut Usage, new: &Usage) {
        let fields = self.methods.among(&new.methods).flat_map(|method| &method.read_fields);
        for cache in fields.filter_map(|field| self.caches.get(field)) {
            *needs |= cache;
        }
        for position in &new.accesses {
            if let RuntimeAccess::Context(segment) = *self.access(position)
                && let Some(building) = self.segments.get(segment as usize)
            {
                *needs |= building;
            }
        }
    }

    fn add_initialisers(
        &self,
        needs: &mut Usage,
        mut classes: Vec<ClassIndex>,
        initialised: &mut FxHashSet<ClassIndex>,
    ) {
        while let Some(class) = classes.pop() {
            for &ancestor in self.checkout.ancestors_of(class) {
                if !initialised.insert(ancestor) {
                    continue;
                }
                if let Some(initialiser) = self.initialisers.get(&ancestor) {
                    *needs |= initialiser;
                }
                classes.extend(self.enums_of(ancestor));
            }
        }
    }

    /// The enums in a class's fields and annotations. Libraries get at their constants by reflection, and the JDK
    /// keeps them.
    fn enums_of(&self, class: ClassIndex) -> impl Iterator<Item = ClassIndex> {
        let class = self.checkout.class(class);
        let named = self.checkout.indices_of(class.field_types.iter().chain(&class.annotation_types));
        named.filter(|&class| self.checkout.class(class).is_enum())
    }

    /// An object that a test class has used and has not made is left over from earlier. This gives the earlier
    /// segments that made objects of such classes.
    fn makers_of_leftovers(&self, needs: &Usage, test: usize) -> BTreeSet<usize> {
        let own_methods = || self.methods.among(&self.segments[test].methods);
        let constructors = self.methods.among(&needs.methods).filter(|method| method.is_constructor());
        let made: FxHashSet<_> = constructors.map(|constructor| constructor.class).collect();
        let used: FxHashSet<_> =
            own_methods().filter(|method| method.needs_object).map(|method| method.class).collect();
        let deserialises = own_methods().any(|method| method.deserialises);
        let mut makers = BTreeSet::new();
        for &class in used.difference(&made) {
            let needs_no_constructor = self.checkout.class(class).is(access::INTERFACE)
                || deserialises && self.may_be_serialisable(class);
            if let Some(segments) = self.constructing_segments.get(&class)
                && !needs_no_constructor
            {
                makers.extend(segments.range(..test));
            }
        }
        makers
    }

    /// Many of the JDK's types are serialisable, such as its exceptions and collections.
    fn may_be_serialisable(&self, class: ClassIndex) -> bool {
        let mut supertypes = self.checkout.ancestor_classes(class).flat_map(|ancestor| &ancestor.supertypes);
        supertypes.any(|supertype| supertype.starts_with("java.") && supertype != "java.lang.Object")
    }
}

fn is_about_file(access: &RuntimeAccess) -> bool {
    use RuntimeAccess::*;
    !matches!(access, Named(_) | Loaded(_) | Process | Context(_))
}

fn is_read_of_data(access: &RuntimeAccess) -> bool {
    match access {
        RuntimeAccess::Read(path) => !has_extension(path, "class"),
        RuntimeAccess::Resource(name) => !name.ends_with(".class"),
        RuntimeAccess::Bundle(_) => true,
        _ => false,
    }
}

fn accesses_that_count(segment: &TraceSegment, trace: &Trace, layout: &Layout) -> RoaringBitmap {
    let is_gap = matches!(segment.owner, SegmentOwner::Gap { .. });
    let counts = |access: &RuntimeAccess| !is_gap || counts_in_gap(access, trace, layout);
    segment
        .touches
        .iter()
        .filter(|&position| trace.touches.get(position as usize).is_some_and(counts))
        .collect()
}

/// Between test classes, the runner looks for tests and writes its reports. No test depends on that.
fn counts_in_gap(access: &RuntimeAccess, trace: &Trace, layout: &Layout) -> bool {
    use RuntimeAccess::*;
    match access {
        Named(_) | Loaded(_) | Written(_) => false,
        Resource(_) => is_read_of_data(access),
        Bundle(_) | Scanned(_) | Context(_) => true,
        Process | Read(_) | Probed(_) | Listed(_) if trace.is_build_tool => false,
        Process => true,
        Read(path) | Probed(path) | Listed(path) if layout.is_in_root(path) => is_read_of_data(access),
        Read(path) | Probed(path) | Listed(path) => !layout.is_output(path),
    }
}
