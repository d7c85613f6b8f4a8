//! The part of `ducat run` that serves `ducat select`: it stores what each test class used, and keeps the data of the
//! classes that a selection has skipped.

use std::time::SystemTime;

use anyhow::{Context, Result};
use ducat_collector::{Coverage, RunLock, RunTimes, Store};
use ducat_project::{Build, Project};
use ducat_select::{
    Layout, Unread, carry_forward, list_files, may_run_no_test, record, renew_footprints, settle_files,
};
use ducat_text::{first_of, plural};

use crate::settings::Settings;
use crate::{stored, terminal};

pub mod own_files;

/// Where a project keeps what, as the build and the settings say.
pub fn layout(settings: &Settings, project: Project) -> Result<Layout> {
    let mut layout = Layout::new(project, &settings.data, &settings.sources, &settings.class_path);
    layout.unread = Unread::new(&settings.unread).context("`unread` has a glob that is not valid")?;
    layout.own_files = own_files::list(settings);
    Ok(layout)
}

/// What there was when a run started.
pub struct Earlier {
    /// What the run is to be appended to.
    pub data: Option<Coverage>,
    started: SystemTime,
}

impl Earlier {
    pub fn load(settings: &Settings, store: &Store, lock: &RunLock) -> Result<Self> {
        let data = if settings.append { stored::completed(store.load_locked(lock)?)? } else { None };
        Ok(Self { data, started: SystemTime::now() })
    }

    /// The same for a run that an earlier process has started.
    pub fn beside_open_run(
        settings: &Settings,
        store: &Store,
        lock: &RunLock,
        started: SystemTime,
    ) -> Result<Self> {
        let data = if settings.append { stored::completed(store.load_without_runs(lock)?)? } else { None };
        Ok(Self { data, started })
    }

    /// Gives the run its footprints, and makes the earlier data ready for it. Tells whether it ran a selection.
    pub fn take_footprints(&mut self, settings: &Settings, run: &mut Coverage, has_failed: bool) -> bool {
        let has_failed = has_failed || !run.is_complete();
        let times = RunTimes { started: self.started, ended: SystemTime::now(), has_failed };
        run.times = Some(times);
        let result =
            if settings.per_test { self.join(settings, run, times) } else { self.add_files(settings, run) };
        let is_selection = result.unwrap_or_else(|error| {
            terminal::warn(&format!("`ducat select` cannot use this run: {error}"));
            run.times = None;
            false
        });
        if !is_selection && !settings.append {
            self.data = None;
        }
        is_selection
    }

    /// A run that is appended leaves the earlier list, since the earlier tests have not seen what has changed.
    fn add_files(&self, settings: &Settings, run: &mut Coverage) -> Result<bool> {
        if self.data.is_none() {
            run.footprints.files = Some(list_files(&layout(settings, run.project.clone())?));
        }
        Ok(false)
    }

    fn join(&mut self, settings: &Settings, run: &mut Coverage, times: RunTimes) -> Result<bool> {
        // The command itself may have made the selection.
        let store = settings.store();
        let selection = store.selection();
        if selection.is_some() && self.data.is_none() {
            self.data = store.saved_run()?;
        }
        let mut project = run.project.clone();
        let mut roots = Default::default();
        if let Some(earlier) = &self.data {
            // This build may have had only some of the modules.
            let mut others = earlier.project.build.modules.clone();
            others.retain(|other| project.build.modules.iter().all(|it| it.folder != other.folder));
            for runner in others.iter_mut().flat_map(|module| &mut module.runners) {
                runner.has_run = false;
            }
            project.build.add(Build { modules: others, encoding: None });
            roots = earlier.footprints.roots.clone();
        }
        let layout = layout(settings, project)?.with_roots(&roots);
        let runs = std::mem::take(&mut run.footprints.runs);
        let (footprints, checkout) = record(layout, &std::mem::take(&mut run.traces), runs, times)?;
        run.footprints = footprints;
        if let Some(files) = run.footprints.files.as_mut().filter(|it| !it.edited_meanwhile.is_empty()) {
            let last = store.saved_run().ok().flatten().and_then(|last| last.footprints.files);
            settle_files(files, last.as_ref());
        }
        let Some(earlier) = &mut self.data else { return Ok(false) };
        let has_run_tests = run.footprints.classes.values().any(|it| it.tests.is_some());
        let is_idle = !run.has_measurements() && !times.has_failed;
        let Some(selection) = selection
            .filter(|it| has_run_tests || is_idle && may_run_no_test(it, &earlier.footprints, &checkout))
        else {
            if settings.append {
                renew_footprints(earlier, &mut run.footprints, &checkout);
            }
            return Ok(false);
        };
        let carried = carry_forward(earlier, run, &selection, &checkout);
        if let Some(skipped) = carried.skipped {
            let skipped = plural(skipped, "skipped test class");
            terminal::say(&format!("the coverage of {skipped} is carried forward."));
            // The earlier description may have runners and patterns that the build no longer has.
            earlier.project.build = checkout.layout.project.build.clone();
            run.project.build = checkout.layout.project.build.clone();
        } else if settings.append {
            renew_footprints(earlier, &mut run.footprints, &checkout);
        }
        if let Some(names) = first_of(&carried.still_due) {
            terminal::warn(&format!("{names} was selected and did not run in full, so it stays selected."));
        }
        Ok(carried.skipped.is_some())
    }
}
