//! Makes the footprints of a run from the traces of its JVMs.

mod files;
mod inputs;
mod jvm;
mod methods;
mod suites;

use std::collections::BTreeMap;

use ducat_collector::{Footprint, Footprints, Input, Owner, RunTimes, TestClassRun, Touch, Trace};
use ducat_project::Result;
use roaring::RoaringBitmap;

use crate::changed_files::hash_files;
use crate::checkout::sources::Sources;
use crate::checkout::{Checkout, Layout};
use files::{Files, Written, real};
use inputs::Inputs;
use jvm::{Jvm, Usage};
use methods::Methods;

/// Also gives the project as the run has left it.
pub fn record(
    mut layout: Layout,
    traces: &[Trace],
    mut runs: BTreeMap<String, TestClassRun>,
    times: RunTimes,
) -> Result<(Footprints, Checkout)> {
    let written = Written::of(&layout, traces);
    let on_class_path = traces.iter().flat_map(|trace| &trace.class_path).map(|it| real(&layout, it));
    let folders: Vec<_> = on_class_path.filter(|it| it.is_dir() && !written.has(it)).collect();
    layout.roots.extend(folders);
    let checkout = Checkout::read(layout)?;
    let files = Files { checkout: &checkout, written: &written, started: times.started };
    let mut inputs = Inputs::new(&checkout);
    let methods = Methods::of(&checkout, traces);
    let mut classes = footprints_of_tests(&files, &methods, &mut inputs, traces);
    suites::add_factories(&checkout, &methods, &classes, &mut runs);
    suites::add_members(&mut classes, &runs);

    let of_project = inputs.of_project();
    for footprint in classes.values_mut() {
        footprint.inherited |= &of_project;
    }
    for class in checkout.test_classes() {
        classes
            .entry(class.into())
            .or_insert(Footprint { has_failed: times.has_failed, ..Footprint::default() });
    }
    let libraries = traces.iter().flat_map(|trace| files.libraries_of(trace));
    let all_classes = checkout.classes.iter().map(|class| Input::Class(class.name.clone()));
    let everything = inputs.number(all_classes.chain(libraries).chain([Input::AllResources])) | of_project;
    for (_, footprint) in classes.iter_mut().filter(|(class, it)| !checkout.has_run_whole(class, it)) {
        footprint.unseen = everything.clone();
    }

    let roots = checkout.layout.roots.iter().map(|root| checkout.layout.project.describe(root)).collect();
    let sources = Sources::read(&checkout);
    let inputs = inputs.with_hashes(&files, traces);
    let mut files = hash_files(&checkout.layout, times.started, |path| written.has(path));
    files.outlines = sources.outlines();
    let sources = sources.hashes(times.started);
    let mut footprints = Footprints { inputs, classes, roots, sources, runs, files: Some(files) };
    footprints.tidy();
    Ok((footprints, checkout))
}

fn test_classes_in(trace: &Trace) -> impl Iterator<Item = &String> {
    trace.parts.iter().filter_map(|part| match &part.owner {
        Owner::Tests { class, .. } => Some(class),
        _ => None,
    })
}

fn footprints_of_tests(
    files: &Files,
    methods: &Methods,
    inputs: &mut Inputs,
    traces: &[Trace],
) -> BTreeMap<String, Footprint> {
    let checkout = files.checkout;
    let of_methods: Vec<_> = methods.list.iter().map(|method| inputs.of_method(method)).collect();
    let tests = checkout.test_classes().chain(traces.iter().flat_map(test_classes_in).map(String::as_str));
    let test_code: RoaringBitmap = tests.flat_map(|class| checkout.family_of(class)).collect();
    let has_children = traces.iter().any(|it| !it.is_build_tool && it.touches.contains(&Touch::Process));
    let mut classes = BTreeMap::<_, Footprint>::new();
    let mut of_servers = RoaringBitmap::new();
    for trace in traces {
        let jvm = Jvm::new(checkout, methods, trace, &test_code);
        let of_touches: Vec<_> =
            trace.touches.iter().map(|touch| of_touch(files, inputs, touch, trace)).collect();
        let inputs_of = |usage: &Usage| {
            let sets = usage.methods.iter().map(|it| &of_methods[it as usize]);
            let sets = sets.chain(usage.touches.iter().map(|it| &of_touches[it as usize]));
            sets.fold(RoaringBitmap::new(), |all, set| all | set)
        };
        // It may be a server for the tests to call, or a code generator. One that only looked for tests has run no method.
        let has_run_code = jvm.parts.iter().any(|part| !part.methods.is_empty());
        if has_run_code && test_classes_in(trace).next().is_none() && (trace.is_build_tool || !has_children) {
            for part in jvm.parts.iter() {
                of_servers |= inputs_of(part);
            }
        }
        let libraries = inputs.number(files.libraries_of(trace));
        for (position, part) in trace.parts.iter().enumerate() {
            let Owner::Tests { class, methods, has_failed } = &part.owner else { continue };
            let family = checkout.family_of(class);
            let footprint = classes.entry(class.clone()).or_default();
            footprint.used |= inputs_of(&jvm.parts[position]) | inputs.of_classes(family.iter().copied());
            footprint.inherited |= inputs_of(&jvm.needs_of(position, &family)) | &libraries;
            if checkout.is_suite(class) {
                // It may have searched them before its first test, as Cucumber does for steps and hooks.
                let loaded = trace.classes.iter().filter_map(|it| checkout.number_of(&it.name));
                let helpers = loaded.filter(|&it| checkout.class(it).may_be_test && !test_code.contains(it));
                footprint.inherited |= inputs.of_classes(helpers);
            }
            footprint.tests.get_or_insert_default().extend(methods.iter().cloned());
            footprint.has_failed |= has_failed;
        }
    }
    for footprint in classes.values_mut() {
        footprint.inherited = (&footprint.inherited | &of_servers) - &footprint.used;
    }
    classes
}

fn of_touch(files: &Files, inputs: &mut Inputs, touch: &Touch, trace: &Trace) -> RoaringBitmap {
    let named = if let Touch::Named(class) = touch { files.checkout.number_of(class) } else { None };
    inputs.number(files.inputs_of(touch, trace)) | inputs.of_classes(named)
}
