//! Keeps the latest state machine of each class in the data folder, for the HTML report.

use std::path::PathBuf;

use anyhow::Result;
use ducat_coverage::machine::Machine;
use ducat_data::{ClassId, ExecutionData};
use ducat_explorer::Explorer;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Message, Messages, Workspace, classes, json_file};

const FOLDER: &str = "states";

/// A machine holds for one recording, and for one build of each class that ran in the explorer.
#[derive(Serialize, Deserialize)]
struct StoredMachine {
    /// A hash of the calls that a run recorded on the class.
    recording: u64,
    builds: Vec<(String, ClassId)>,
    machine: Machine,
    /// An earlier release drew machines with any text that the tests had passed.
    #[serde(default)]
    has_no_private_text: bool,
}

/// Stores a machine that `explorer` has drawn, unless its states are concrete, and gives it back.
pub fn keep(
    machine: Machine,
    explorer: &mut Explorer,
    run: &ExecutionData,
    workspace: &Workspace,
    messages: &mut Messages,
) -> Result<Machine> {
    if machine.concrete {
        return Ok(machine);
    }
    let builds =
        explorer.loaded_classes()?.into_iter().map(|class| (class.name, ClassId::of(&class.bytes))).collect();
    let path = path_of(workspace, &machine.class);
    let stored = StoredMachine {
        recording: recording_of(run, &machine.class),
        builds,
        machine,
        has_no_private_text: true,
    };
    if let Err(error) = json_file::store(workspace, &path, &stored) {
        messages.push(Message::Warning(format!("{error:#}, so the HTML report will lack it.")));
    }
    Ok(stored.machine)
}

#[derive(Default)]
pub struct KeptMachines {
    /// In the order of their classes' names.
    pub machines: Vec<Machine>,
    /// The classes whose calls the run has recorded, and that have no machine.
    pub undrawn: Vec<String>,
}

/// The machines that still hold for a run. It draws none, since that would execute the project's code.
pub fn of_run(workspace: &Workspace, run: &ExecutionData, shows: impl Fn(&str) -> bool) -> KeptMachines {
    let mut kept = KeptMachines::default();
    if run.calls.is_empty() && !workspace.data.join(FOLDER).is_dir() {
        return kept;
    }
    for name in classes::of_run(run).map(|class| &class.name).filter(|name| shows(name)) {
        match json_file::load::<StoredMachine>(&path_of(workspace, name)) {
            Some(stored) if stored.holds_for(run) => kept.machines.push(stored.machine),
            _ if run.calls.get(name).is_some_and(|calls| !calls.is_empty()) => {
                kept.undrawn.push(name.clone())
            }
            _ => {}
        }
    }
    kept.machines.sort_by(|one, other| one.class.cmp(&other.class));
    kept.machines.dedup_by(|one, other| one.class == other.class);
    kept
}

impl StoredMachine {
    fn holds_for(&self, run: &ExecutionData) -> bool {
        let is_replaced = |(name, id): &(String, ClassId)| {
            !run.classes.contains_key(id) && classes::of_run(run).any(|class| class.name == *name)
        };
        (self.has_no_private_text || !self.machine.recorded)
            && self.recording == recording_of(run, &self.machine.class)
            && !self.builds.iter().any(is_replaced)
    }
}

fn recording_of(run: &ExecutionData, class: &str) -> u64 {
    xxh3_64(&serde_json::to_vec(&run.calls.get(class)).expect("calls have no maps"))
}

fn path_of(workspace: &Workspace, class: &str) -> PathBuf {
    workspace.data.join(FOLDER).join(format!("{:016x}.json", xxh3_64(class.as_bytes())))
}
