//! The values that flags and `ducat.toml` share.

use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use ducat_coverage::{Criterion, PUseRule, RequirementId};
use ducat_data::{Scope, ScopeSet};
use ducat_project::build_tools;
use serde::Deserialize;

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
    /// Whether it has the lines and branches of methods, and no place for a gap.
    pub fn has_only_counters(self) -> bool {
        matches!(self, Self::Jacoco | Self::Cobertura | Self::Lcov)
    }

    /// The formats of most commands.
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
    pub const OF_GAPS: &[Self] = &[Self::Text, Self::Json, Self::Markdown];
    pub const OF_RELATIONS: &[Self] = &[Self::Text, Self::Json, Self::Dot, Self::Svg, Self::Html];
    pub const OF_GRAPH: &[Self] = &[Self::Dot, Self::Svg, Self::Json];
    pub const OF_SELECT: &[Self] = &[Self::Text, Self::Json, Self::Maven, Self::Gradle];

    pub(super) fn among(formats: &[Self]) -> impl TypedValueParser<Value = Self> + use<> {
        let values = formats.iter().filter_map(Self::to_possible_value);
        PossibleValuesParser::new(values).try_map(|name| Self::from_str(&name, false))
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PUse {
    AnyEdge,
    EveryEdge,
}

impl From<PUse> for PUseRule {
    fn from(rule: PUse) -> Self {
        match rule {
            PUse::AnyEdge => Self::AnyEdge,
            PUse::EveryEdge => Self::EveryEdge,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Route {
    /// Through JAVA_TOOL_OPTIONS, which also reaches the JVMs that tests start
    Environment,
    /// On the test JVM's command line. The JVMs that tests start are not measured, and print nothing extra
    Arguments,
}

impl From<Route> for build_tools::Route {
    fn from(route: Route) -> Self {
        match route {
            Route::Environment => Self::Environment,
            Route::Arguments => Self::Arguments,
        }
    }
}

/// Takes every scope, so that a command can say why it has no use for one. Its help lists only those that are `offered`.
pub(super) fn scope_parser(offered: ScopeSet) -> impl TypedValueParser<Value = Scope> {
    let value =
        |scope: Scope| PossibleValue::new(scope.name()).help(scope.summary()).hide(!offered.contains(scope));
    PossibleValuesParser::new(ScopeSet::all().iter().map(value)).try_map(|name| name.parse::<Scope>())
}

pub(super) fn criterion_parser() -> impl TypedValueParser<Value = Criterion> {
    PossibleValuesParser::new(Criterion::all().map(Criterion::name)).try_map(|name| name.parse::<Criterion>())
}

/// It may have the brackets that reports put around it.
pub fn gap_id(text: &str) -> Result<RequirementId, &'static str> {
    let id = text.trim().trim_matches(['[', ']']);
    id.parse().map_err(|()| "an id has eight hexadecimal digits, as in 69e64599")
}
