//! Draws state machines, and keeps the latest of each class for the HTML report.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use ducat_collector::{ClassFile, ClassId, Coverage};
use ducat_coverage::machine::Machine;
use ducat_explorer::machine::Request;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Specimen;
use crate::progress::Progress;
use crate::settings::Settings;
use crate::{json_file, terminal};

const FOLDER: &str = "states";

/// A machine holds for one recording, and for one build of each class that ran in the explorer.
#[derive(Serialize, Deserialize)]
struct Kept {
    recording: u64,
    builds: Vec<(String, ClassId)>,
    machine: Machine,
    /// An earlier release drew machines with any text that the tests had passed.
    #[serde(default)]
    has_no_private_text: bool,
}

pub fn draw(settings: &Settings, run: &Coverage, specimen: Specimen) -> Result<Machine> {
    let started = Instant::now();
    let exploring = &settings.exploring;
    let lab = &mut specimen.into_lab(settings, run, false)?.lab;
    // A build tool that is slow to answer takes no more than half of the time.
    let time = exploring.time.saturating_sub(started.elapsed()).max(exploring.time / 2);
    let request = Request {
        depth: exploring.depth,
        time,
        max_states: exploring.max_states,
        is_concrete: exploring.is_concrete,
        recordings: &run.calls,
    };
    let progress = Progress::new("Exploring states", None);
    let machine = lab.machine(&request, &|| progress.step())?;
    drop(progress);
    for warning in machine.warnings.iter() {
        terminal::warn(warning);
    }
    if machine.concrete {
        return Ok(machine);
    }
    let builds =
        lab.loaded_classes()?.into_iter().map(|file| (file.name, ClassId::of(&file.bytes))).collect();
    let kept =
        Kept { recording: recording_of(run, &machine.class), builds, machine, has_no_private_text: true };
    json_file::store(settings, &path_of(settings, &kept.machine.class), &kept)
        .unwrap_or_else(|error| terminal::warn(&format!("{error:#}, so the HTML report will lack it.")));
    Ok(kept.machine)
}

fn recording_of(run: &Coverage, class: &str) -> u64 {
    xxh3_64(&serde_json::to_vec(&run.calls.get(class)).expect("calls have no maps"))
}

fn path_of(settings: &Settings, class: &str) -> PathBuf {
    settings.data.join(FOLDER).join(format!("{:016x}.json", xxh3_64(class.as_bytes())))
}

fn files_of(run: &Coverage) -> impl Iterator<Item = &ClassFile> {
    run.classes.values().filter_map(|class| class.file.as_ref())
}

impl Kept {
    fn holds_for(&self, run: &Coverage) -> bool {
        let is_replaced = |(name, id): &(String, ClassId)| {
            !run.classes.contains_key(id) && files_of(run).any(|file| file.name == *name)
        };
        (self.has_no_private_text || !self.machine.recorded)
            && self.recording == recording_of(run, &self.machine.class)
            && !self.builds.iter().any(is_replaced)
    }
}

/// Those that have been drawn. It draws none, since that would execute the project's code.
pub fn of_report(settings: &Settings, run: &Coverage, shows: impl Fn(&str) -> bool) -> Vec<Machine> {
    let has_any = !run.calls.is_empty() || settings.data.join(FOLDER).is_dir();
    let of_class = |file: &ClassFile| {
        let kept = json_file::load::<Kept>(&path_of(settings, &file.name)).filter(|kept| kept.holds_for(run));
        if kept.is_none() && run.calls.get(&file.name).is_some_and(|calls| !calls.is_empty()) {
            terminal::warn(&format!(
                "the report has no state machine of {}. `ducat states {}` draws one, and executes the class to do so.",
                file.name,
                terminal::quoted(file.name.replace('$', ".").as_ref())
            ));
        }
        Some(kept?.machine)
    };
    let mut machines =
        Vec::from_iter(files_of(run).filter(|file| has_any && shows(&file.name)).filter_map(of_class));
    machines.sort_by(|one, other| one.class.cmp(&other.class));
    machines.dedup_by(|one, other| one.class == other.class);
    machines
}
