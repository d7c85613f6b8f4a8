//! The part of a run that serves `ducat select`: it stores what each test class used, and keeps the data of the test
//! classes that a selection has skipped.

use std::mem::take;

use anyhow::Result;
use ducat_data::{Build, ExecutionData, Project, RunTimes, Trace};
use ducat_select::{
    Checkout, add_reused, carry_forward, list_files, may_run_no_test, record, renew_footprints, settle_files,
};
use ducat_text::{first_of, plural};

use super::recording::Recording;
use crate::selection::layout;
use crate::{Message, Messages, Workspace};

/// Which tests a run was about.
#[derive(PartialEq, Eq)]
pub(super) enum Ran {
    /// Those that `ducat select` chose. The earlier data now holds the coverage of the others.
    Selection,
    AnyTests,
}

/// Gives a run its footprints, and makes the earlier data ready for it. After a selection it loads that data itself.
pub(super) fn add_to(
    run: &mut ExecutionData,
    earlier: &mut Option<ExecutionData>,
    reused: Option<&[Trace]>,
    times: RunTimes,
    workspace: &Workspace,
    recording: &Recording,
    messages: &mut Messages,
) -> Result<Ran> {
    if !recording.per_test {
        // A run that is appended leaves the earlier list, since the earlier tests have not seen what has changed.
        // Reused results have no list, since nothing says which files their tests saw.
        if earlier.is_none() && reused.is_none() {
            run.footprints.files =
                Some(list_files(&layout(workspace, run.project.clone(), &recording.unread)?));
        }
        return Ok(Ran::AnyTests);
    }
    // Read only now, since the command itself may have made the selection.
    let selection = workspace.store().selection();
    if selection.is_some() && earlier.is_none() {
        *earlier = workspace.store().saved_run()?;
    }
    let checkout = record_footprints(run, earlier.as_ref(), times, workspace, &recording.unread)?;
    if let Some(traces) = reused {
        let last = if earlier.is_none() { workspace.store().saved_run().ok().flatten() } else { None };
        add_reused(run, traces, earlier.as_ref().or(last.as_ref()), &checkout);
    }
    let Some(earlier) = earlier else { return Ok(Ran::AnyTests) };

    let has_run_tests = run.footprints.classes.values().any(|footprint| footprint.tests.is_some());
    let is_idle = !run.has_measurements() && !times.has_failed;
    let ran = match selection {
        Some(selection)
            if has_run_tests || (is_idle && may_run_no_test(&selection, &earlier.footprints, &checkout)) =>
        {
            keep_skipped_tests(run, earlier, &selection, &checkout, messages)
        }
        _ => Ran::AnyTests,
    };
    if ran == Ran::AnyTests && recording.append {
        renew_footprints(earlier, &mut run.footprints, &checkout);
    }
    Ok(ran)
}

/// Turns the run's traces into footprints. Gives the checkout that their hashes are of.
fn record_footprints(
    run: &mut ExecutionData,
    earlier: Option<&ExecutionData>,
    times: RunTimes,
    workspace: &Workspace,
    unread: &[String],
) -> Result<Checkout> {
    let mut project = run.project.clone();
    let mut roots = Default::default();
    if let Some(earlier) = earlier {
        add_other_modules(&mut project, &earlier.project);
        roots = earlier.footprints.roots.clone();
    }
    let layout = layout(workspace, project, unread)?.with_roots(&roots);
    let (footprints, checkout) =
        record(layout, &take(&mut run.traces), take(&mut run.footprints.runs), times)?;
    run.footprints = footprints;
    if let Some(files) = &mut run.footprints.files
        && !files.edited_meanwhile.is_empty()
    {
        let last = workspace.store().saved_run().ok().flatten().and_then(|last| last.footprints.files);
        settle_files(files, last.as_ref());
    }
    Ok(checkout)
}

/// A build may have had only some of the modules.
fn add_other_modules(project: &mut Project, earlier: &Project) {
    let mut others = earlier.build.modules.clone();
    others.retain(|other| project.build.modules.iter().all(|own| own.folder != other.folder));
    for runner in others.iter_mut().flat_map(|module| &mut module.runners) {
        runner.has_run = false;
    }
    project.build.add(Build { modules: others, encoding: None });
}

fn keep_skipped_tests(
    run: &mut ExecutionData,
    earlier: &mut ExecutionData,
    selection: &[String],
    checkout: &Checkout,
    messages: &mut Messages,
) -> Ran {
    let carried = carry_forward(earlier, run, selection, checkout);
    if let Some(skipped) = carried.skipped {
        let skipped = plural(skipped, "skipped test class");
        messages.push(Message::Info(format!("the coverage of {skipped} is carried forward.")));
        // The earlier description may have runners and patterns that the build no longer has.
        earlier.project.build = checkout.layout.project.build.clone();
        run.project.build = checkout.layout.project.build.clone();
    }
    if let Some(names) = first_of(&carried.still_due) {
        messages.push(Message::Warning(format!(
            "{names} was selected and did not run in full, so it stays selected."
        )));
    }
    if carried.skipped.is_some() { Ran::Selection } else { Ran::AnyTests }
}
