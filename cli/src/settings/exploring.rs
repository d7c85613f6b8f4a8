//! The settings of `states` and `generate`.

use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use ducat_explorer::generate::{Junit, Strategy};
use ducat_explorer::split_list;

use super::file::SettingsFile;
use crate::arguments::{Command, Search};

const DEPTH: u16 = 5;
const MAX_STATES: usize = 500;
const STATES_SECONDS: u32 = 20;
const GENERATE_SECONDS: u32 = 30;

pub struct Exploring {
    /// For each type that the user has named.
    pub values: Vec<(String, Vec<String>)>,
    pub time: Duration,
    /// `None` without `--explore`.
    pub depth: Option<usize>,
    pub max_states: usize,
    pub is_concrete: bool,
    pub junit: Option<Junit>,
    pub strategy: Strategy,
}

/// From `TYPE=V,V...`.
pub(super) fn typed_values(flag: &str) -> Result<(String, Vec<String>), String> {
    let found = flag.split_once('=').filter(|(name, _)| !name.trim().is_empty());
    let (name, list) =
        found.ok_or_else(|| format!("`{flag}` names no type. Give values as in int=1,2,3."))?;
    Ok((name.trim().into(), split_list(list)))
}

impl Exploring {
    pub(super) fn choose(command: &Command, file: &SettingsFile) -> Result<Self> {
        let (flags, seconds) = match command {
            Command::States { exploring, .. } => (Some(exploring), STATES_SECONDS),
            Command::Generate { exploring, .. } => (Some(exploring), GENERATE_SECONDS),
            _ => (None, STATES_SECONDS),
        };
        let (explores, depth, max_states, is_concrete) = match *command {
            Command::States { explore, depth, max_states, concrete, .. } => {
                (explore || depth.is_some() || file.explore, depth, max_states, concrete || file.concrete)
            }
            _ => (false, None, None, false),
        };
        let (junit, search) = if let Command::Generate { junit, search, .. } = *command {
            (junit, search)
        } else {
            (None, None)
        };
        let flagged = flags
            .iter()
            .flat_map(|it| &it.values)
            .map(|flag| typed_values(flag).map_err(|problem| anyhow!(problem)));
        let mut values = flagged.collect::<Result<Vec<_>>>()?;
        // A flag replaces the file's values of its own type.
        let in_file =
            Vec::from_iter(file.values.iter().filter(|it| values.iter().all(|flag| flag.0 != it.0)).cloned());
        values.extend(in_file);
        Ok(Self {
            values,
            time: Duration::from_secs(
                flags.and_then(|it| it.seconds).or(file.seconds).map_or(seconds, u32::from).into(),
            ),
            depth: explores.then(|| depth.or(file.depth).unwrap_or(DEPTH).into()),
            max_states: max_states.or(file.max_states).map_or(MAX_STATES, |it| it.get() as usize),
            is_concrete,
            junit: match junit.or(file.junit) {
                None => None,
                Some(4) => Some(Junit::Four),
                Some(5 | 6) => Some(Junit::Five),
                Some(other) => bail!("ducat writes no tests for JUnit {other}. Give 4 or 5."),
            },
            strategy: if search.or(file.search) == Some(Search::Random) {
                Strategy::Random
            } else {
                Strategy::Guided
            },
        })
    }
}
