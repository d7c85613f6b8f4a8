//! All that speaks for or against a gap, with its weight and its words.
//!
//! The first signal of a gap is its kind. On real faults, a pair that branch coverage cannot show told a failing test
//! from a passing one far better than a line or a branch did, so those kinds start highest.

use std::borrow::Cow;

use ducat_text::plural;

use super::fate::Fate;

/// A group of gaps that results only count, unless they are asked for everything. Later ones are worth less.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quiet {
    Doubtful,
    Trivial,
    Apart,
    EmptyLoop,
    Behind,
    Deprecated,
    Unreachable,
}

impl Quiet {
    pub fn name(self) -> &'static str {
        match self {
            Self::Doubtful => "doubtful",
            Self::Trivial => "trivial",
            Self::Apart => "apart",
            Self::EmptyLoop => "empty-loop",
            Self::Behind => "behind",
            Self::Deprecated => "deprecated",
            Self::Unreachable => "unreachable",
        }
    }

    /// What follows the number of its gaps.
    pub fn words(self) -> &'static str {
        match self {
            Self::Doubtful => "perhaps impossible",
            Self::Trivial => "in trivial code",
            Self::Apart => "between parts that the tests keep apart",
            Self::EmptyLoop => "for an empty loop or input",
            Self::Behind => "behind other gaps",
            Self::Deprecated => "in deprecated code",
            Self::Unreachable => "out of any caller's reach",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Signal {
    /// Both ends of a pair have run, but never together.
    Combination,
    /// The same for a value that must last into another round of a loop.
    NextRound,
    /// A requirement of a scope that follows fields or objects.
    Interaction,
    NeverRan {
        decisions: usize,
    },
    Branch,
    Handler,
    /// Nothing tells why it is missed.
    Unexplained,

    Independent,
    Constant,
    /// The decision has had that outcome for an equal value.
    SameOutcome,
    Calls(usize),
    Fate(Fate),
    LinesBehind(usize),
    ByArgument,
    Entry,
    Inner,
    Private,
    Boilerplate,
    OneTestRunsBoth,
    Recent,

    Doubt(Doubt),
    Trivial,
    Apart,
    EmptyLoop,
    EmptyInput,
    Behind,
    Deprecated,
    Unreachable,
}

/// Why no test may be able to cover a gap, although that is not proved.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Doubt {
    Tied,
    Fixed,
    Callers,
    State,
    Result,
    Null,
    Crowd,
    Exception,
    Defensive,
    Refuted,
    TooLarge,
}

impl Signal {
    pub fn points(self) -> i32 {
        match self {
            Self::Combination => 50,
            Self::NextRound => 48,
            Self::Interaction => 40,
            Self::NeverRan { decisions } => 30 + 3 * decisions.min(5) as i32,
            Self::Branch => 28,
            Self::Handler => 20,
            Self::Independent => 8,
            Self::Constant => 6,
            Self::SameOutcome => -22,
            Self::Calls(count) => -4 * count as i32,
            Self::Fate(Fate::Message) => -32,
            Self::Fate(Fate::Call) => 3,
            Self::Fate(Fate::Decision | Fate::Field | Fate::Result) => 6,
            Self::LinesBehind(count) => 2 * count.min(6) as i32,
            Self::ByArgument => 10,
            Self::Entry => 4,
            Self::Inner => -6,
            Self::Private => -16,
            Self::Boilerplate => -14,
            Self::OneTestRunsBoth => 3,
            Self::Recent => 8,
            Self::Doubt(_) => -15,
            Self::Unexplained
            | Self::Trivial
            | Self::Apart
            | Self::EmptyLoop
            | Self::EmptyInput
            | Self::Behind
            | Self::Deprecated
            | Self::Unreachable => 0,
        }
    }

    pub fn quiet(self) -> Option<Quiet> {
        match self {
            Self::Doubt(_) | Self::Unexplained => Some(Quiet::Doubtful),
            Self::Trivial => Some(Quiet::Trivial),
            Self::Apart => Some(Quiet::Apart),
            Self::EmptyLoop | Self::EmptyInput => Some(Quiet::EmptyLoop),
            Self::Behind => Some(Quiet::Behind),
            Self::Deprecated => Some(Quiet::Deprecated),
            Self::Unreachable => Some(Quiet::Unreachable),
            _ => None,
        }
    }

    /// Empty for one that goes without saying.
    pub fn words(self) -> Cow<'static, str> {
        Cow::Borrowed(match self {
            Self::Combination => "branch coverage cannot show it",
            Self::NextRound => "branch coverage cannot show it; it needs another round of the loop",
            Self::Interaction => "the code has run, but never in this combination",
            Self::NeverRan { decisions: 0 } => "no test enters it",
            Self::NeverRan { decisions } => {
                return format!("it has {}", plural(decisions, "decision")).into();
            }
            Self::Branch => "tests reach the decision",
            Self::Handler => "tests run the code that it guards",
            Self::Unexplained => "it needs code that never ran",
            Self::Independent => "its conditions are independent",
            Self::Constant => "the value is a special case",
            Self::SameOutcome => "other values have had this outcome",
            Self::Calls(count) => return format!("it crosses {}", plural(count, "call")).into(),
            Self::Fate(Fate::Message) => "it only reaches a log or a message",
            Self::Fate(Fate::Call) => "it reaches a call",
            Self::Fate(Fate::Decision) => "it reaches a decision",
            Self::Fate(Fate::Field) => "it reaches a field",
            Self::Fate(Fate::Result) => "it reaches the result",
            Self::LinesBehind(count) => {
                return format!("{} behind it never ran", plural(count, "line")).into();
            }
            Self::ByArgument => "an argument decides it",
            Self::Entry => "a test can call the method",
            Self::Inner => "the method or its class is not public",
            Self::Private => "a test must go through a caller",
            Self::Boilerplate => "such a method is mostly routine",
            Self::OneTestRunsBoth => "one test runs both ends",
            Self::Recent => "the code changed recently",
            Self::Doubt(Doubt::Tied) => {
                "its conditions depend on the same values, and may exclude each other"
            }
            Self::Doubt(Doubt::Fixed) => "no input seems to decide it",
            Self::Doubt(Doubt::Callers) => "the callers may never pass such a value",
            Self::Doubt(Doubt::State) => "the object may never be in such a state",
            Self::Doubt(Doubt::Result) => "the code may never give such a value",
            Self::Doubt(Doubt::Null) => "the value is null, which the code may keep away",
            Self::Doubt(Doubt::Crowd) => "it is one of many values, not all of which are meant for this use",
            Self::Doubt(Doubt::Exception) => "it needs an exception that may never be thrown",
            Self::Doubt(Doubt::Defensive) => "the code takes it for impossible",
            Self::Doubt(Doubt::Refuted) => "the pairs of that outcome are infeasible",
            Self::Doubt(Doubt::TooLarge) => "the method is too large to tell whether it is possible",
            Self::Trivial => "the method is routine, or only hands values on",
            Self::Apart => "no value of that choice gets there, as when tests use a mock",
            Self::EmptyLoop => "it only needs an empty loop",
            Self::EmptyInput => "it only needs empty input, which other tests give the callee",
            Self::Behind => "the code that calls it never ran",
            Self::Deprecated => "only deprecated code has or calls it",
            Self::Unreachable => "no caller in the project reaches it",
        })
    }
}
