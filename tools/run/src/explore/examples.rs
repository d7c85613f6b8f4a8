//! Keeps the calls with which `generate` has covered gaps. They prove those possible, and `explain` shows them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use ducat_coverage::RequirementId;
use ducat_data::{ClassId, ExecutionData};
use ducat_explorer::generate::{Example, Target};
use serde::{Deserialize, Serialize};

use crate::{Message, Messages, Workspace, json_file};

const FILE: &str = "examples.json";

#[derive(Default, Serialize, Deserialize)]
struct StoredExamples {
    examples: Vec<StoredExample>,
}

#[derive(Serialize, Deserialize)]
struct StoredExample {
    /// The id of each pair that it covers, and the build of that pair's class for which it did.
    pairs: BTreeMap<String, ClassId>,
    statements: Vec<String>,
    failure: Option<String>,
}

/// Adds examples of some `targets`. They replace earlier ones of their pairs.
pub fn keep(examples: &[Example], targets: &[Target], workspace: &Workspace, messages: &mut Messages) {
    if examples.is_empty() {
        return;
    }
    let builds: HashMap<_, _> = targets.iter().map(|target| (target.pair.id, target.class.id)).collect();
    let renewed: HashSet<_> =
        examples.iter().flat_map(|example| &example.pairs).map(ToString::to_string).collect();
    let mut stored: StoredExamples = json_file::load(&path_of(workspace)).unwrap_or_default();
    stored.examples.retain_mut(|example| {
        example.pairs.retain(|id, _| !renewed.contains(id));
        !example.pairs.is_empty()
    });
    stored.examples.extend(examples.iter().map(|example| StoredExample {
        pairs: example.pairs.iter().map(|id| (id.to_string(), builds[id])).collect(),
        statements: example.statements.clone(),
        failure: example.failure.clone(),
    }));
    if let Err(error) = json_file::store(workspace, &path_of(workspace), &stored) {
        messages.push(Message::Warning(format!("{error:#}, so `explain` will not show these calls.")));
    }
}

/// The examples of the pairs whose classes have not changed since.
pub fn of_run(workspace: &Workspace, run: &ExecutionData) -> Vec<Example> {
    let stored: StoredExamples = json_file::load(&path_of(workspace)).unwrap_or_default();
    let example = |StoredExample { pairs, statements, failure }| {
        let holding = pairs.into_iter().filter(|(_, build)| run.classes.contains_key(build));
        let pairs = holding.filter_map(|(id, _)| id.parse::<RequirementId>().ok()).collect();
        Example { pairs, statements, failure }
    };
    stored.examples.into_iter().map(example).collect()
}

fn path_of(workspace: &Workspace) -> PathBuf {
    workspace.data.join(FILE)
}
