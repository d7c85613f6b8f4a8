//! `ducat.toml`, which holds the same settings as the flags under the same names.

use std::io::ErrorKind;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::ValueEnum;
use ducat_coverage::{Criterion, Gate};
use ducat_program::Override;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use toml::Value;

use crate::arguments::{Analysis, Format, PUse, Route, Scope, Search};

pub const NAME: &str = "ducat.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct SettingsFile {
    pub data: Option<PortablePath>,
    pub classes: OneOrMany<PortablePath>,
    pub sources: OneOrMany<PortablePath>,
    pub include: OneOrMany<String>,
    pub exclude: OneOrMany<String>,
    pub include_generated: bool,
    pub encoding: Option<String>,
    pub format: Option<Format>,
    pub output: Option<PortablePath>,
    #[serde(deserialize_with = "scopes")]
    pub scope: Vec<Scope>,
    pub level: Option<u8>,
    pub class_path: OneOrMany<PortablePath>,
    #[serde(deserialize_with = "effects")]
    pub effects: Vec<Override>,
    pub all: bool,
    #[serde(deserialize_with = "criterion")]
    pub criterion: Option<Criterion>,
    pub p_use: Option<PUse>,
    pub route: Option<Route>,
    pub per_test: bool,
    pub append: bool,
    pub skip: OneOrMany<String>,
    pub unread: Option<OneOrMany<String>>,
    pub diff: Option<String>,
    #[serde(deserialize_with = "gates")]
    pub min: Vec<Gate>,
    pub allow_incomplete: bool,
    pub ignore: OneOrMany<String>,
    #[serde(alias = "ignore-annotations")]
    pub ignore_annotation: OneOrMany<String>,
    pub analysis: Option<Analysis>,
    pub main: OneOrMany<String>,
    pub budget_seconds: Option<u32>,
    pub budget_megabytes: Option<u32>,
    pub extended: bool,
    pub top_down: bool,
    pub states: OneOrMany<String>,
    pub explore: bool,
    pub depth: Option<u16>,
    pub max_states: Option<NonZeroU32>,
    pub concrete: bool,
    pub seconds: Option<NonZeroU32>,
    #[serde(deserialize_with = "values")]
    pub values: Vec<(String, Vec<String>)>,
    pub junit: Option<u8>,
    pub search: Option<Search>,
}

/// A path with either kind of slash, since one file serves a team on several systems. It may start with `~/`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct PortablePath(PathBuf);

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected one value or a list of them, in quotes. Write paths with forward slashes."
)]
pub enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

impl SettingsFile {
    pub fn read(folder: &Path) -> Result<Self> {
        let bytes = match std::fs::read(folder.join(NAME)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            read => read.with_context(|| format!("cannot read {NAME}"))?,
        };
        let (text, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
        ensure!(!is_garbled && !text.contains('\0'), "{NAME} is not UTF-8 text. Save it as UTF-8.");
        toml::from_str(&text).map_err(|error| {
            let before = &text[..error.span().map_or(0, |span| span.start)];
            let number = before.matches('\n').count() + 1;
            let line = text.lines().nth(number - 1).unwrap_or_default();
            let hint = if line.contains('\\') {
                " (a backslash in double quotes starts an escape: write / instead)"
            } else if line.contains('\u{a0}') {
                " (the line has a non-breaking space: type a plain one)"
            } else {
                ""
            };
            anyhow!("{NAME}, line {number}: {}{hint}", error.message())
        })
    }
}

impl TryFrom<String> for PortablePath {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.contains(char::is_control) {
            return Err("this path has a control character");
        }
        if text.trim().is_empty() {
            return Err("this path is empty. Name a folder, or leave the setting out");
        }
        let path = PathBuf::from(text.replace('\\', "/"));
        match path.strip_prefix("~") {
            Ok(in_home) => Ok(Self(dirs::home_dir().ok_or("there is no home folder for ~")?.join(in_home))),
            Err(_) if text.starts_with('~') => {
                Err("only ~/ stands for a home folder. Write this path in full")
            }
            Err(_) => Ok(Self(path)),
        }
    }
}

impl From<PortablePath> for PathBuf {
    fn from(path: PortablePath) -> Self {
        path.0
    }
}

impl<T> Default for OneOrMany<T> {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

impl<T> OneOrMany<T> {
    /// The values of a flag, or these if it was not given.
    pub fn unless<U: From<T> + Clone>(self, flagged: &[U]) -> Vec<U> {
        match self {
            _ if !flagged.is_empty() => flagged.to_vec(),
            Self::One(value) => vec![value.into()],
            Self::Many(values) => values.into_iter().map(U::from).collect(),
        }
    }
}

fn criterion<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Criterion>, D::Error> {
    String::deserialize(deserializer)?.parse().map(Some).map_err(D::Error::custom)
}

fn scopes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Scope>, D::Error> {
    let lists: Vec<String> = OneOrMany::<String>::deserialize(deserializer)?.unless(&[]);
    let unknown = |name| {
        D::Error::custom(format!(
            "unknown scope `{name}`, expected method, state, path, class, relation or context"
        ))
    };
    lists
        .iter()
        .flat_map(|list| list.split(','))
        .map(|name| Scope::from_str(name.trim(), true).map_err(|_| unknown(name)))
        .collect()
}

fn effects<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Override>, D::Error> {
    let mut overrides = Vec::new();
    add_overrides(&[], &Value::Table(toml::Table::deserialize(deserializer)?), &mut overrides)
        .map_err(D::Error::custom)?;
    Ok(overrides)
}

/// TOML takes the dots of a name without quotes for tables.
fn add_overrides(keys: &[&str], value: &Value, overrides: &mut Vec<Override>) -> Result<(), String> {
    let effect = match value {
        Value::Table(table) => {
            return table
                .iter()
                .try_for_each(|(key, it)| add_overrides(&[keys, &[key]].concat(), it, overrides));
        }
        other => as_flags(&[], other).join(","),
    };
    let pattern = keys.join(".");
    overrides.push(Override::new(&pattern, &effect).map_err(|problem| format!("for {pattern}, {problem}"))?);
    Ok(())
}

fn values<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<(String, Vec<String>)>, D::Error> {
    let mut values = Vec::new();
    add_values(&[], &Value::deserialize(deserializer)?, &mut values).map_err(D::Error::custom)?;
    Ok(values)
}

/// Takes them as `--values` does, or as a table. There each text of a list is one value, commas and all.
fn add_values(keys: &[&str], value: &Value, values: &mut Vec<(String, Vec<String>)>) -> Result<(), String> {
    match value {
        Value::Table(table) => {
            return table.iter().try_for_each(|(key, it)| add_values(&[keys, &[key]].concat(), it, values));
        }
        _ if keys.is_empty() => {
            for flag in as_flags(&[], value) {
                values.push(super::exploring::typed_values(&flag)?);
            }
        }
        Value::String(text) => values.push((keys.join("."), ducat_explorer::split_list(text))),
        _ => values.push((keys.join("."), as_flags(&[], value))),
    }
    Ok(())
}

fn gates<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Gate>, D::Error> {
    let flags = as_flags(&[], &Value::deserialize(deserializer)?);
    flags.iter().map(|flag| flag.parse().map_err(D::Error::custom)).collect()
}

/// Spells gates as `--min` takes them, whether the file has them so or as tables, as in `class.line = 60`.
fn as_flags(keys: &[&str], value: &Value) -> Vec<String> {
    let flag =
        |text: &str| vec![if keys.is_empty() { text.into() } else { format!("{}={text}", keys.join(":")) }];
    match value {
        Value::Table(table) => {
            table.iter().flat_map(|(key, it)| as_flags(&[keys, &[key]].concat(), it)).collect()
        }
        Value::Array(values) => values.iter().flat_map(|it| as_flags(keys, it)).collect(),
        Value::String(text) => flag(text),
        Value::Integer(number) => flag(&number.to_string()),
        Value::Float(number) => flag(&number.to_string()),
        Value::Boolean(truth) => flag(&truth.to_string()),
        other => flag(other.type_str()),
    }
}
