//! The part of `ducat run` that serves `ducat select`: it stores what each test class used, and keeps the data of the
//! classes that a selection has skipped.

use std::time::SystemTime;

use anyhow::Result;
use ducat_collector::{Coverage, RunLock, RunTimes, Store};
use ducat_report::text::{first_of, plural};
use ducat_select::{Layout, carry_forward, is_run_of, record, renew_footprints};

use crate::settings::Settings;
use crate::{stored, terminal};

/// What there was when a run started.
pub struct Earlier {
    /// What the run is to be appended to.
    pub data: Option<Coverage>,
    started: SystemTime,
}

impl Earlier {
    pub fn load(settings: &Settings, store: &Store, lock: &RunLock) -> Result<Self> {
        if store.selection().is_some() && !settings.per_test && !settings.append {
            terminal::warn(
                "without --per-test, this run keeps nothing of the tests that `ducat select` has skipped.",
            );
        }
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
        let is_selection = settings.per_test
            && self.join(settings, run, times).unwrap_or_else(|error| {
                terminal::warn(&format!("`ducat select` cannot use this run: {error}"));
                run.times = None;
                false
            });
        if !is_selection && !settings.append {
            self.data = None;
        }
        is_selection
    }

    fn join(&mut self, settings: &Settings, run: &mut Coverage, times: RunTimes) -> Result<bool> {
        // The command itself may have made the selection.
        let store = settings.store();
        let selection = store.selection();
        if selection.is_some() && self.data.is_none() {
            self.data = store.saved_run()?;
        }
        let mut layout =
            Layout::new(run.project.clone(), &settings.data, &settings.sources, &settings.class_path);
        if let Some(earlier) = &self.data {
            layout = layout.with_roots(&earlier.footprints.roots);
        }
        let (footprints, checkout) = record(layout, &std::mem::take(&mut run.traces), times)?;
        run.footprints = footprints;
        let Some(earlier) = &mut self.data else { return Ok(false) };
        let has_run_tests = run.footprints.classes.values().any(|it| it.tests.is_some());
        let selection = selection.as_ref().filter(|selection| {
            let is_idle = selection.is_empty() && !run.has_measurements() && !times.has_failed;
            is_idle || (has_run_tests && is_run_of(selection, &run.footprints))
        });
        let Some(selection) = selection else {
            if settings.append {
                renew_footprints(&mut earlier.footprints, &mut run.footprints, &checkout);
            }
            return Ok(false);
        };
        let carried = carry_forward(earlier, run, selection, &checkout);
        let skipped = plural(carried.skipped, "skipped test class");
        terminal::say(&format!("the coverage of {skipped} is carried forward."));
        if let Some(names) = first_of(&carried.still_due) {
            terminal::warn(&format!("{names} was selected and did not run in full, so it stays selected."));
        }
        Ok(true)
    }
}
