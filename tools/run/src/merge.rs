//! Adds the data of other runs to the data here. It stores nothing unless all of them open.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use ducat_collector::Store;
use ducat_data::{ExecutionData, Project, is_outside};
use ducat_project::find_modules;

use crate::{DEFAULT_DATA, Workspace, classes, stored};

const BUILD_FILES: [&str; 4] = ["pom.xml", "settings.gradle", "settings.gradle.kts", "build.sbt"];

pub struct Merged {
    pub data: ExecutionData,
    /// Whether the data folder held a run before.
    pub had_data: bool,
}

/// A shard is a data folder, or a project that has the usual one. `on_shard` is called as each is done.
pub fn merge(workspace: &Workspace, shards: &[PathBuf], on_shard: impl Fn()) -> Result<Merged> {
    let mut merged = ExecutionData::default();
    merged.project = Project { folder: workspace.folder.clone(), ..Project::default() };
    let modules = LazyCell::new(|| find_modules(&workspace.folder));
    for folder in shards {
        let mut shard = read_shard(folder)?;
        if may_be_of_one_module(&shard, &workspace.folder)
            && let Some(module) = module_of(&shard, &merged.project, &modules)
        {
            shard.move_into_module(&module);
        }
        merged.merge(&shard);
        on_shard();
    }

    let store = workspace.store();
    let lock = store.lock()?;
    let own = stored::completed(store.latest_locked(&lock)?)?;
    if let Some(own) = &own {
        merged.merge(own);
    }
    merged.drop_idle_builds();
    store.save(store.stage(&lock, &merged)?, &merged, Vec::new())?;
    Ok(Merged { data: merged, had_data: own.is_some() })
}

pub(crate) fn read_shard(folder: &Path) -> Result<ExecutionData> {
    let shown = folder.display();
    ensure!(folder.exists(), "{shown} does not exist. Name the data folder of a run.");
    ensure!(folder.is_dir(), "{shown} is a file. Name the data folder of a run, unpacked.");
    for data in [folder.into(), folder.join(DEFAULT_DATA)] {
        if let Some(shard) = stored::completed(Store::at(data).latest()?)? {
            ensure!(
                !shard.classes.is_empty(),
                "the data in {shown} is damaged. Copy it or measure it again."
            );
            return Ok(shard);
        }
    }
    bail!(
        "there is no coverage data in {shown}. Name the data folder of a run. An upload may have left out the hidden {DEFAULT_DATA}."
    )
}

/// Whether `top` has a build, and a shard was not recorded at the top of a checkout of that.
fn may_be_of_one_module(shard: &ExecutionData, top: &Path) -> bool {
    let has = |path: &str| top.join(path).exists();
    // A checkout of the whole build may have a module's name, or lie inside this one.
    let starts_at_top = |path: &str| {
        let module = shard.project.module_of(path);
        !is_outside(path) && (has(path) || (!module.is_empty() && has(module)))
    };
    BUILD_FILES.into_iter().any(has)
        && shard.project.folder != top
        && !classes::of_run(shard).any(|class| starts_at_top(&class.origin))
}

/// The module of this build in whose folder a shard was recorded, on any machine.
fn module_of(shard: &ExecutionData, project: &Project, modules: &[PathBuf]) -> Option<String> {
    let recorded = shard.project.folder.to_string_lossy().replace('\\', "/");
    let names = modules.iter().map(|module| project.describe(module));
    names.filter(|name| !name.is_empty() && recorded.ends_with(&format!("/{name}"))).max_by_key(String::len)
}
