//! The scopes, and sets of them. A new scope needs a variant here, and no other change to this crate.

use std::fmt;
use std::str::FromStr;

use enumset::{EnumSet, EnumSetType};
use serde::{Deserialize, Serialize};
use strum::{EnumMessage, IntoStaticStr};

/// A kind of requirement that a run can record and a report can show.
///
/// Its name, which is the variant's in lower case, is what users write and what is stored. The comment of a
/// variant is its line in `--help`.
#[derive(
    Debug, Default, PartialOrd, Ord, Hash, Serialize, Deserialize, EnumSetType, EnumMessage, IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(into = "&str", try_from = "String")]
pub enum Scope {
    /// Assignments and reads within each method
    #[default]
    Method,
    /// Each chosen value, through copies, calls and returns to its uses
    Flow,
    /// Also the calls and writes that change an object
    State,
    /// Also the paths between a definition and a use
    Path,
    /// Also fields and arguments across the methods of a class
    Class,
    /// Also which classes each call and field access meets
    Relation,
    /// Also the call chains to each creation of an object, and to each write and read of its fields
    Context,
}

/// As in `Scope::State | Scope::Path`. `ScopeSet::all()` has every scope, in the order of the enum.
pub type ScopeSet = EnumSet<Scope>;

impl Scope {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// What it measures, in a line for `--help`.
    pub fn summary(self) -> &'static str {
        self.get_documentation().unwrap_or_default()
    }

    /// The scopes that a run records when it is asked for this one.
    pub fn implies(self) -> ScopeSet {
        match self {
            // The shadows of class scope tell when a test, reflection or a clone has ended a definition.
            Self::Context => self | Self::Method | Self::Class,
            _ => self | Self::Method,
        }
    }

    /// The scopes that a run records when it is asked for these. Method scope is always among them.
    pub fn implied_by(asked: ScopeSet) -> ScopeSet {
        (asked | Self::Method).iter().flat_map(Self::implies).collect()
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.name())
    }
}

impl FromStr for Scope {
    type Err = UnknownScope;

    /// Case and surrounding blanks do not matter.
    fn from_str(name: &str) -> Result<Self, UnknownScope> {
        let known = ScopeSet::all().iter().find(|scope| scope.name().eq_ignore_ascii_case(name.trim()));
        known.ok_or_else(|| UnknownScope(name.into()))
    }
}

impl TryFrom<String> for Scope {
    type Error = UnknownScope;

    fn try_from(name: String) -> Result<Self, UnknownScope> {
        name.parse()
    }
}

/// A name that is no scope's.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnknownScope(String);

impl fmt::Display for UnknownScope {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut names: Vec<_> = ScopeSet::all().iter().map(Scope::name).collect();
        let last = names.pop().unwrap_or_default();
        write!(out, "unknown scope `{}`, expected {} or {last}", self.0, names.join(", "))
    }
}

impl std::error::Error for UnknownScope {}

/// Stores a set as a list of names. A reader leaves out those that a later release has added.
pub(crate) mod by_name {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Scope, ScopeSet};

    pub fn serialize<S: Serializer>(scopes: &ScopeSet, serializer: S) -> Result<S::Ok, S::Error> {
        scopes.iter().collect::<Vec<_>>().serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ScopeSet, D::Error> {
        let names = Vec::<String>::deserialize(deserializer)?;
        Ok(names.iter().filter_map(|name| name.parse::<Scope>().ok()).collect())
    }
}
