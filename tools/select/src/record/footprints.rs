//! Gathers the inputs of each test class from all the JVMs that it ran in.

use std::collections::{BTreeMap, HashSet};

use ducat_data::{Footprint, RuntimeAccess, SegmentOwner, Trace};
use roaring::RoaringBitmap;

use super::files::Files;
use super::inputs::Inputs;
use super::jvm::{Jvm, Usage};
use super::methods::Methods;
use crate::checkout::{Checkout, ClassIndex};

/// The footprints of the test classes that ran, by name.
pub fn of_test_classes<'r>(
    files: &Files<'r>,
    methods: &Methods,
    inputs: &mut Inputs<'r>,
    traces: &[Trace],
) -> BTreeMap<String, Footprint> {
    let checkout = files.checkout;
    let tests = checkout.test_classes().chain(traces.iter().flat_map(test_classes_in));
    let starts_processes =
        |trace: &Trace| !trace.is_build_tool && trace.touches.contains(&RuntimeAccess::Process);
    let mut collector = Collector {
        files,
        methods,
        inputs_of_methods: methods.all().map(|method| inputs.of_method(method)).collect(),
        inputs,
        test_code: tests.flat_map(|class| checkout.code_of_test(class)).collect(),
        tests_start_processes: traces.iter().any(starts_processes),
        footprints: BTreeMap::new(),
        of_helper_jvms: RoaringBitmap::new(),
    };
    for trace in traces {
        collector.add(trace);
    }
    let Collector { mut footprints, of_helper_jvms, .. } = collector;
    for footprint in footprints.values_mut() {
        footprint.inherited = (&footprint.inherited | &of_helper_jvms) - &footprint.used;
    }
    footprints
}

fn test_classes_in(trace: &Trace) -> impl Iterator<Item = &str> {
    trace.parts.iter().filter_map(|segment| match &segment.owner {
        SegmentOwner::Tests { class, .. } => Some(class.as_str()),
        _ => None,
    })
}

struct Collector<'c, 'r> {
    files: &'c Files<'r>,
    methods: &'c Methods<'c>,
    inputs: &'c mut Inputs<'r>,
    /// For each of `methods`.
    inputs_of_methods: Vec<RoaringBitmap>,
    /// The classes that belong to some test class.
    test_code: HashSet<ClassIndex>,
    tests_start_processes: bool,
    footprints: BTreeMap<String, Footprint>,
    /// The inputs of the JVMs that ran the project's code and no test. Every test class inherits them.
    of_helper_jvms: RoaringBitmap,
}

impl Collector<'_, '_> {
    fn add(&mut self, trace: &Trace) {
        let checkout = self.files.checkout;
        let jvm = Jvm::new(checkout, self.methods, trace, &self.test_code);
        let inputs_of_accesses: Vec<_> =
            trace.touches.iter().map(|access| self.inputs_of_access(access, trace)).collect();
        let inputs_of = |usage: &Usage| {
            let of_methods = usage.methods.iter().map(|method| &self.inputs_of_methods[method as usize]);
            let of_accesses = usage.accesses.iter().map(|access| &inputs_of_accesses[access as usize]);
            of_methods.chain(of_accesses).fold(RoaringBitmap::new(), |all, inputs| all | inputs)
        };
        if self.is_helper(&jvm, trace) {
            for segment in &jvm.segments {
                self.of_helper_jvms |= inputs_of(segment);
            }
        }
        let libraries = self.inputs.set_of(self.files.libraries_of(trace));
        for (position, segment) in trace.parts.iter().enumerate() {
            let SegmentOwner::Tests { class, methods: tests, has_failed } = &segment.owner else { continue };
            let own_classes = checkout.code_of_test(class);
            let footprint = self.footprints.entry(class.clone()).or_default();
            footprint.used |=
                inputs_of(&jvm.segments[position]) | self.inputs.of_classes(own_classes.iter().copied());
            footprint.inherited |= inputs_of(&jvm.needs_of(position, &own_classes)) | &libraries;
            // A suite may have searched these before its first test, as Cucumber does for steps and hooks.
            if checkout.is_suite(class) {
                footprint.inherited |=
                    self.inputs.of_classes(test_support_in(trace, checkout, &self.test_code));
            }
            footprint.tests.get_or_insert_default().extend(tests.iter().cloned());
            footprint.has_failed |= has_failed;
        }
    }

    /// Whether a JVM may be a server for the tests to call, or a code generator. One that only looked for tests has
    /// run no method. One that a test has started need not count, since that test depends on all classes anyway.
    fn is_helper(&self, jvm: &Jvm, trace: &Trace) -> bool {
        jvm.segments.iter().any(|segment| !segment.methods.is_empty())
            && test_classes_in(trace).next().is_none()
            && (trace.is_build_tool || !self.tests_start_processes)
    }

    fn inputs_of_access(&mut self, access: &RuntimeAccess, trace: &Trace) -> RoaringBitmap {
        let mut inputs = self.inputs.set_of(self.files.inputs_of(access, trace));
        if let RuntimeAccess::Named(class) = access {
            inputs |= self.inputs.of_classes(self.files.checkout.index_of(class));
        }
        inputs
    }
}

/// The classes that a JVM has loaded from among the tests, and that belong to no test class.
fn test_support_in(
    trace: &Trace,
    checkout: &Checkout,
    test_code: &HashSet<ClassIndex>,
) -> impl Iterator<Item = ClassIndex> {
    let loaded = checkout.indices_of(trace.classes.iter().map(|class| &class.name));
    loaded.filter(|class| checkout.class(*class).may_be_test && !test_code.contains(class))
}
