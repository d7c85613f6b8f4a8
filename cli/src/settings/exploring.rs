//! The settings of `states` and `generate`.

use std::time::{Duration, Instant};

use anyhow::{Error, Result, bail};
use ducat_coverage::RequirementId;
use ducat_explorer::generate::{Junit, Strategy};
use ducat_explorer::machine::Abstraction;
use ducat_run::explore::TypedValues;

use super::file::{SettingsFile, typed_values};
use super::results::ResultSettings;
use crate::arguments::{AnalysisFlags, ExploringFlags, GenerateFlags, Search, StatesFlags};

const DEPTH: u16 = 5;
const MAX_STATES: usize = 500;
const STATES_SECONDS: u32 = 20;
const GENERATE_SECONDS: u32 = 30;
const MAX_TESTS: usize = 20;

pub struct ExploringSettings {
    pub values: Vec<TypedValues>,
    pub time: Duration,
}

pub struct StatesSettings {
    /// As the user named it.
    pub class: String,
    pub exploring: ExploringSettings,
    /// `None` without `--explore`.
    pub depth: Option<usize>,
    pub max_states: usize,
    pub abstraction: Abstraction,
    pub all: bool,
}

/// What tests are to be written for.
pub enum Wanted {
    /// As the user named it.
    Class(String),
    Gaps(Vec<RequirementId>),
    /// The gaps since the revision in [`GenerateSettings::goals`].
    Changes,
}

pub struct GenerateSettings {
    pub wanted: Wanted,
    /// How many tests to write at most.
    pub limit: usize,
    pub exploring: ExploringSettings,
    pub junit: Option<Junit>,
    pub strategy: Strategy,
    /// Whether an existing file is replaced.
    pub force: bool,
    /// For the report of the pairs that are to be covered.
    pub goals: ResultSettings,
}

impl ExploringSettings {
    /// The time that is left to explore. A build tool that is slow to answer takes no more than half.
    pub fn time_left(&self, started: Instant) -> Duration {
        self.time.saturating_sub(started.elapsed()).max(self.time / 2)
    }

    fn resolve(flags: &ExploringFlags, file: &SettingsFile, default_seconds: u32) -> Result<Self> {
        let mut values = Vec::new();
        for flag in &flags.values {
            values.push(typed_values(flag).map_err(Error::msg)?);
        }
        // A flag replaces the file's values of its own type.
        let mut in_file = file.values.clone();
        in_file.retain(|(name, _)| values.iter().all(|(flagged, _)| flagged != name));
        values.extend(in_file);
        let seconds = flags.seconds.or(file.seconds).map_or(default_seconds, u32::from);
        Ok(Self { values, time: Duration::from_secs(seconds.into()) })
    }
}

impl StatesSettings {
    pub fn resolve(flags: &StatesFlags, file: &SettingsFile) -> Result<Self> {
        let explores = flags.explore || flags.depth.is_some() || file.explore;
        let depth = flags.depth.or(file.depth).unwrap_or(DEPTH);
        let all = flags.all || file.all;
        let abstraction = if !flags.by.is_empty() {
            Abstraction::Slice(flags.by.iter().map(|name| name.trim().into()).collect())
        } else if flags.concrete || file.concrete {
            Abstraction::Concrete
        } else if all {
            Abstraction::Whole
        } else {
            Abstraction::Readable
        };
        Ok(Self {
            class: flags.class.clone(),
            exploring: ExploringSettings::resolve(&flags.exploring, file, STATES_SECONDS)?,
            depth: explores.then_some(depth.into()),
            max_states: flags.max_states.or(file.max_states).map_or(MAX_STATES, |count| count.get() as usize),
            abstraction,
            all,
        })
    }
}

impl GenerateSettings {
    pub fn resolve(flags: &GenerateFlags, file: &SettingsFile) -> Result<Self> {
        Ok(Self {
            wanted: match &flags.class {
                Some(class) => Wanted::Class(class.clone()),
                None if flags.diff.is_some() => Wanted::Changes,
                None => Wanted::Gaps(flags.gap.clone()),
            },
            limit: flags.limit.map_or(MAX_TESTS.max(flags.gap.len()), |limit| limit.get() as usize),
            exploring: ExploringSettings::resolve(&flags.exploring, file, GENERATE_SECONDS)?,
            junit: match flags.junit.or(file.junit) {
                None => None,
                Some(4) => Some(Junit::Four),
                Some(5 | 6) => Some(Junit::Five),
                Some(other) => bail!("ducat writes no tests for JUnit {other}. Give 4 or 5."),
            },
            strategy: match flags.search.or(file.search) {
                Some(Search::Guided) | None => Strategy::Guided,
                Some(Search::Random) => Strategy::Random,
            },
            force: flags.force,
            goals: ResultSettings {
                diff: flags.diff.clone(),
                ..ResultSettings::of_summary(&AnalysisFlags::default(), file)
            },
        })
    }
}
