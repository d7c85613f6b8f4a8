//! `ducat.toml`, which holds the same settings as the flags under the same names.

use std::io::ErrorKind;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use ducat_coverage::{Criterion, Gate};
use ducat_data::{Override, Scope};
use ducat_run::explore::TypedValues;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use toml::Value;

use crate::arguments::{Analysis, Format, PUse, Route, Search};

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
    pub baseline: Option<PortablePath>,
    #[serde(deserialize_with = "gates")]
    pub min: Vec<Gate>,
    pub allow_incomplete: bool,
    pub ignore: OneOrMany<String>,
    #[serde(alias = "ignore-annotations")]
    pub ignore_annotation: OneOrMany<String>,
    pub ignore_assert_failures: bool,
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
    pub values: Vec<TypedValues>,
    pub junit: Option<u8>,
    pub search: Option<Search>,
}

/// A path with either kind of slash, since one file serves a team on several systems. It may start with `~/`.
#[derive(Clone, Deserialize)]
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
        Self::parse(&bytes)
    }

    /// With a byte order mark it may also be UTF-16, as Windows editors save it.
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        let (text, _, is_garbled) = encoding_rs::UTF_8.decode(bytes);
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

impl<T: Clone> OneOrMany<T> {
    pub fn as_slice(&self) -> &[T] {
        match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::Many(values) => values,
        }
    }

    /// The values of a flag, or these if it was not given.
    pub fn unless<U: From<T> + Clone>(&self, flagged: &[U]) -> Vec<U> {
        if flagged.is_empty() {
            self.as_slice().iter().cloned().map(U::from).collect()
        } else {
            flagged.to_vec()
        }
    }
}

/// Reads `TYPE=V,V...`, as `--values` takes it.
pub fn typed_values(flag: &str) -> Result<TypedValues, String> {
    match flag.split_once('=') {
        Some((name, list)) if !name.trim().is_empty() => {
            Ok((name.trim().into(), ducat_explorer::split_list(list)))
        }
        _ => Err(format!("`{flag}` names no type. Give values as in int=1,2,3.")),
    }
}

fn criterion<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Criterion>, D::Error> {
    String::deserialize(deserializer)?.parse().map(Some).map_err(D::Error::custom)
}

fn scopes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Scope>, D::Error> {
    let lists = OneOrMany::<String>::deserialize(deserializer)?;
    let names = lists.as_slice().iter().flat_map(|list| list.split(','));
    names.map(|name| name.parse().map_err(D::Error::custom)).collect()
}

fn effects<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Override>, D::Error> {
    let table = Value::Table(toml::Table::deserialize(deserializer)?);
    let mut overrides = Vec::new();
    for (keys, value) in leaves(&table) {
        let pattern = keys.join(".");
        let stated = Override::new(&pattern, &as_flags(&[], value).join(","));
        overrides.push(stated.map_err(|problem| D::Error::custom(format!("for {pattern}, {problem}")))?);
    }
    Ok(overrides)
}

/// Takes them as `--values` does, or as a table. There each text of a list is one value, commas and all.
fn values<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<TypedValues>, D::Error> {
    let setting = Value::deserialize(deserializer)?;
    if !setting.is_table() {
        return as_flags(&[], &setting)
            .iter()
            .map(|flag| typed_values(flag).map_err(D::Error::custom))
            .collect();
    }
    let mut values = Vec::new();
    for (keys, value) in leaves(&setting) {
        let list = value.as_str().map_or_else(|| as_flags(&[], value), ducat_explorer::split_list);
        values.push((keys.join("."), list));
    }
    Ok(values)
}

/// Each value in nested tables, with the keys that lead to it. TOML takes the dots of a name without quotes for tables.
fn leaves(value: &Value) -> Vec<(Vec<&str>, &Value)> {
    let Value::Table(table) = value else { return vec![(Vec::new(), value)] };
    let mut found = Vec::new();
    for (key, inner) in table {
        for (mut keys, leaf) in leaves(inner) {
            keys.insert(0, key.as_str());
            found.push((keys, leaf));
        }
    }
    found
}

fn gates<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Gate>, D::Error> {
    let flags = as_flags(&[], &Value::deserialize(deserializer)?);
    flags.iter().map(|flag| flag.parse().map_err(D::Error::custom)).collect()
}

/// Spells a setting as the values of a flag, so that `class.line = 60` becomes `class:line=60`.
fn as_flags(keys: &[&str], value: &Value) -> Vec<String> {
    let flag =
        |text: &str| vec![if keys.is_empty() { text.into() } else { format!("{}={text}", keys.join(":")) }];
    match value {
        Value::Table(table) => {
            table.iter().flat_map(|(key, inner)| as_flags(&[keys, &[key]].concat(), inner)).collect()
        }
        Value::Array(values) => values.iter().flat_map(|item| as_flags(keys, item)).collect(),
        Value::String(text) => flag(text),
        Value::Integer(number) => flag(&number.to_string()),
        Value::Float(number) => flag(&number.to_string()),
        Value::Boolean(truth) => flag(&truth.to_string()),
        other => flag(other.type_str()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> SettingsFile {
        SettingsFile::parse(text.as_bytes()).unwrap()
    }

    #[test]
    fn it_may_be_saved_as_windows_editors_save_it() {
        let text = "\u{feff}classes = ['out\\données']\r\nall = true\r\n";
        let utf_16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), &utf_16] {
            let file = SettingsFile::parse(bytes).unwrap();
            assert_eq!(file.classes.unless::<PathBuf>(&[]), [Path::new("out/données")]);
            assert!(file.all);
        }
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        let cases: [(&[u8], &str); 13] = [
            (b"data = ''", "line 1: this path is empty"),
            (b"data = '~other/data'", "only ~/ stands for a home folder"),
            (b"\nclases = []", "line 2: unknown field `clases`, expected one of `data`, `classes`"),
            (b"classes = 3", "line 1: expected one value or a list"),
            (b"criterion = 'all'", "unknown criterion `all`"),
            (b"\nmin = 'lines=5'", "line 2: unknown criterion"),
            (b"scope = 'state,paths'", "unknown scope `paths`, expected method, flow, state, path"),
            (b"values = '1,2'", "`1,2` names no type"),
            (b"[effects]\nshop.Cart.add = 'eats'", "for shop.Cart.add, "),
            (br#"classes = "target\classes""#, "write / instead"),
            (br#"data = "out\tmp""#, "write / instead"),
            (b"all =\xc2\xa0true", "non-breaking space"),
            (b"data = 'donn\xe9es'", "Save it as UTF-8"),
        ];
        for (text, expected) in cases {
            let message = SettingsFile::parse(text).err().expect(expected).to_string();
            assert!(message.starts_with("ducat.toml") && message.contains(expected), "{message}");
        }
    }

    #[test]
    fn gates_are_a_list_or_tables() {
        let expected: Vec<Gate> = ["class:line=50.5", "line=10"].map(|gate| gate.parse().unwrap()).into();
        for text in ["min = ['class:line=50.5', 'line=10']", "[min]\nclass.line = 50.5\nline = '10%'"] {
            assert_eq!(parse(text).min, expected, "{text}");
        }
    }

    #[test]
    fn values_are_flags_or_a_table() {
        for text in ["values = 'a.B=1,2'", "[values]\na.B = [1, 2]", "[values]\n'a.B' = '1, 2'"] {
            assert_eq!(parse(text).values, [("a.B".into(), vec!["1".into(), "2".into()])], "{text}");
        }
    }

    #[test]
    fn scopes_keep_their_order() {
        assert_eq!(
            parse("scope = ['Class, state', 'path']").scope,
            [Scope::Class, Scope::State, Scope::Path]
        );
    }
}
