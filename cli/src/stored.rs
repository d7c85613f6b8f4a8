//! Reads the run that the data folder holds.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use ducat_collector::Coverage;
use ducat_coverage::{Criterion, Scope};

use crate::settings::Settings;
use crate::{effects, snapshot};

pub fn load(settings: &Settings) -> Result<Coverage> {
    let mut coverage = load_any_scope(settings)?;
    ensure_recorded(settings, &coverage)?;
    if settings.scope == Scope::State {
        effects::add_changes(settings, &mut coverage, |run| effects::libraries(settings, run));
    }
    Ok(coverage)
}

/// For a result that needs only the classes.
pub fn load_any_scope(settings: &Settings) -> Result<Coverage> {
    settings.store().recover_killed_run();
    let Some(mut coverage) = completed(settings.store().load()?)? else {
        bail!(
            "there is no coverage data in {}. Measure first, as in: ducat run -- mvn test",
            settings.data.display()
        );
    };
    if settings.has_classes_flag {
        narrow_to_named_classes(settings, &mut coverage)?;
    }
    ensure!(
        coverage.classes.values().any(|class| class.file.is_some()),
        "the data in {} has no class{}. Measure again.",
        settings.data.display(),
        coverage
            .notes
            .first()
            .map_or(String::new(), |note| format!(": {}", note.to_string().trim_end_matches('.')))
    );
    Ok(coverage)
}

fn ensure_recorded(settings: &Settings, coverage: &Coverage) -> Result<()> {
    let mut criteria = settings.min.iter().map(|gate| gate.criterion).chain([settings.criterion]);
    let needs_paths = criteria.any(|criterion| criterion == Criterion::AllDuPaths);
    ensure!(
        !needs_paths || settings.scope.has_pairs_of_methods(),
        "{} scope has no du-paths. Use all-du-paths with --scope path.",
        settings.scope.name()
    );
    for needed in needs_paths.then_some(Scope::Path).into_iter().chain([settings.scope]) {
        ensure!(
            needed.is_in(coverage),
            "the data has no {} scope. Measure again, as in: ducat run{} -- mvn test",
            needed.name(),
            needed.flag()
        );
    }
    Ok(())
}

/// Adds the classes that never loaded to what a store has read from sessions.
pub fn completed(loaded: Option<(Coverage, bool)>) -> Result<Option<Coverage>> {
    let Some((mut coverage, is_from_session)) = loaded else { return Ok(None) };
    if is_from_session {
        let recorded = coverage.project.clone();
        snapshot::add_to(&mut coverage, &recorded)?;
        coverage.drop_outdated_classes();
        coverage.prefer_loaded_classes();
    }
    Ok(Some(coverage))
}

/// Shows the classes that `--classes` names: as they ran if they did, and as missed if not.
fn narrow_to_named_classes(settings: &Settings, coverage: &mut Coverage) -> Result<()> {
    let files = snapshot::read(&settings.project_at(&[])?)?;
    let names: BTreeSet<_> = files.iter().map(|file| file.name.clone()).collect();
    coverage.classes.retain(|_, class| class.file.as_ref().is_none_or(|file| names.contains(&file.name)));
    let stored: BTreeSet<_> =
        coverage.classes.values().filter_map(|it| Some(it.file.as_ref()?.name.clone())).collect();
    let others = files.into_iter().filter(|file| !stored.contains(&file.name));
    for file in others {
        coverage.add(ducat_collector::Record::Class(file));
    }
    Ok(())
}
