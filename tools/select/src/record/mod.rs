//! Makes the footprints of a run from the traces of its JVMs.
//!
//! A trace is divided into segments: one for each test class, each static initialiser, each Spring context, and each
//! gap between two test classes. A segment lists the methods that ran in it, and its accesses to files and classes.
//!
//! 1. [`methods`] reads the code of all methods that ran, for what it refers to.
//! 2. [`jvm`] finds what a test class needs from other segments than its own, such as a cache that they filled.
//! 3. [`inputs`] and [`files`] turn methods and accesses into inputs, and [`footprints`] gathers those by test class.

mod files;
mod footprints;
mod inputs;
mod jvm;
mod method;
mod methods;
mod suites;

use std::collections::BTreeMap;

use ducat_data::{Footprint, Footprints, Input, RunTimes, TestClassRun, Trace};
use ducat_project::Result;

use crate::changed_files::hash_files;
use crate::checkout::sources::Sources;
use crate::checkout::{Checkout, Layout};
use files::{Files, Written, real_path};
use inputs::Inputs;
use methods::Methods;

/// Gives the footprints, and the project as the run has left it.
pub fn record(
    mut layout: Layout,
    traces: &[Trace],
    mut runs: BTreeMap<String, TestClassRun>,
    times: RunTimes,
) -> Result<(Footprints, Checkout)> {
    let written = Written::of(&layout, traces);
    let on_class_path =
        traces.iter().flat_map(|trace| &trace.class_path).map(|path| real_path(&layout, path));
    let folders: Vec<_> = on_class_path.filter(|path| path.is_dir() && !written.has(path)).collect();
    layout.roots.extend(folders);
    let checkout = Checkout::read(layout)?;
    let files = Files { checkout: &checkout, written: &written, started: times.started };
    let mut inputs = Inputs::new(&checkout);
    let methods = Methods::of(&checkout, traces);

    let mut classes = footprints::of_test_classes(&files, &methods, &mut inputs, traces);
    suites::add_factories(&checkout, &methods, &classes, &mut runs);
    suites::add_members(&mut classes, &runs);
    let of_project = inputs.of_project();
    for footprint in classes.values_mut() {
        footprint.inherited |= &of_project;
    }

    // A test that has not run may depend on anything.
    for class in checkout.test_classes() {
        classes
            .entry(class.into())
            .or_insert(Footprint { has_failed: times.has_failed, ..Footprint::default() });
    }
    let libraries = traces.iter().flat_map(|trace| files.libraries_of(trace));
    let all_classes = checkout.classes.iter().map(|class| Input::Class(class.name.clone()));
    let everything = inputs.set_of(all_classes.chain(libraries).chain([Input::AllResources])) | of_project;
    for (class, footprint) in &mut classes {
        if !checkout.has_run_whole(class, footprint) {
            footprint.unseen = everything.clone();
        }
    }

    let sources = Sources::read(&checkout);
    let inputs = inputs.with_hashes(&files, traces);
    let mut project_files = hash_files(&checkout.layout, times.started, |path| written.has(path));
    project_files.outlines = sources.outlines();
    let mut footprints = Footprints {
        inputs,
        classes,
        roots: checkout.layout.roots.iter().map(|root| checkout.layout.project.describe(root)).collect(),
        sources: sources.hashes(times.started),
        runs,
        files: Some(project_files),
    };
    footprints.tidy();
    Ok((footprints, checkout))
}
