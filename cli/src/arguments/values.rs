//! The values that flags and `ducat.toml` share.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, ValueEnum};
use ducat_coverage::Criterion;
use serde::Deserialize;

fn one_of<T: ValueEnum + Send + Sync + 'static>(
    values: Vec<PossibleValue>,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(values).try_map(|name| T::from_str(&name, false))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    #[default]
    Text,
    Json,
    Html,
    Jacoco,
    Cobertura,
    Lcov,
    Sarif,
    Markdown,
    Dot,
    Svg,
    Maven,
    Gradle,
}

impl Format {
    /// Those of every command but `report`, `relations` and `graph`.
    pub const PLAIN: &[Self] = &[Self::Text, Self::Json];
    pub const OF_REPORT: &[Self] = &[
        Self::Text,
        Self::Json,
        Self::Html,
        Self::Jacoco,
        Self::Cobertura,
        Self::Lcov,
        Self::Sarif,
        Self::Markdown,
    ];
    pub const OF_RELATIONS: &[Self] = &[Self::Text, Self::Json, Self::Dot, Self::Svg, Self::Html];
    pub const OF_GRAPH: &[Self] = &[Self::Dot, Self::Svg, Self::Json];
    pub const OF_SELECT: &[Self] = &[Self::Text, Self::Json, Self::Maven, Self::Gradle];

    pub(super) fn among(formats: &[Self]) -> impl TypedValueParser<Value = Self> + use<> {
        one_of(formats.iter().filter_map(Self::to_possible_value).collect())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Scope {
    /// Assignments and reads within each method
    Method,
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

impl Scope {
    /// Keeps those that a command refuses out of its help. They still parse, so that it can say why.
    pub(super) fn hiding(refused: &'static [Self]) -> impl FnOnce(Arg) -> Arg {
        let values = Self::value_variants().iter();
        let values = values.filter_map(|it| Some(it.to_possible_value()?.hide(refused.contains(it))));
        |flag| flag.value_parser(one_of::<Self>(values.collect()))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum GraphKind {
    /// The blocks of one method
    Flow,
    /// A method, with what it calls within its class
    Interprocedural,
    /// A class, whose public methods are called in any order after a constructor
    Framed,
    /// Which methods of a class call which
    Calls,
}

impl From<Scope> for ducat_coverage::Scope {
    fn from(scope: Scope) -> Self {
        match scope {
            Scope::Method => Self::Method,
            Scope::State => Self::State,
            Scope::Path => Self::Path,
            Scope::Class => Self::Class,
            Scope::Relation => Self::Relation,
            Scope::Context => Self::Context,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PUse {
    AnyEdge,
    EveryEdge,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Route {
    /// Through JAVA_TOOL_OPTIONS, which also reaches the JVMs that tests start
    #[default]
    Environment,
    /// On the test JVM's command line. The JVMs that tests start are not measured, and print nothing extra
    Arguments,
}

pub(super) fn criterion_parser() -> impl TypedValueParser<Value = Criterion> {
    PossibleValuesParser::new(Criterion::ALL.map(Criterion::name)).try_map(|name| name.parse::<Criterion>())
}
