//! All that speaks for or against a gap, with its weight and its words. Weights only order the gaps, and hide none.
//!
//! The first signal of a gap is its kind. On real faults, a pair that branch coverage cannot show told a failing test
//! from a passing one far better than a line or a branch did, so those kinds start highest.

use std::borrow::Cow;

use ducat_classfile::access;
use ducat_text::plural;

use super::callers::{Callers, MethodId};
use super::consequence::Consequence;
use super::fate::Fate;
use super::topic::Topic;

/// What a gap loses for each earlier one of its method, its file, a method of that name, its variable and its kind.
pub(super) const REPEAT_PENALTIES: [i32; 5] = [10, 6, 6, 5, 2];

/// A group of gaps that results only count, unless they are asked for everything. Later ones are worth less.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quiet {
    Minor,
    Doubtful,
    Repeat,
    Null,
    Trivial,
    Apart,
    EmptyLoop,
    Behind,
    Example,
    Deprecated,
    Unreachable,
}

impl Quiet {
    pub fn name(self) -> &'static str {
        match self {
            Self::Doubtful => "doubtful",
            Self::Minor => "minor",
            Self::Repeat => "repeat",
            Self::Null => "null",
            Self::Trivial => "trivial",
            Self::Example => "example",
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
            Self::Minor => "with little at stake",
            Self::Repeat => "like what is tested or listed",
            Self::Null => "for a null",
            Self::Trivial => "in trivial code",
            Self::Example => "in examples",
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
    /// An edge or a tuple in a method that has run, which no branch explains.
    InTestedMethod,
    /// Nothing tells why it is missed.
    Unexplained,

    Independent,
    /// A setting chooses the value, and no test has it so for this caller.
    BySetting,
    OutlastsRound,
    Constant,
    /// The decision has had that outcome for an equal value.
    SameOutcome,
    Calls(usize),
    Fate(Fate),
    LinesBehind(usize),
    Size(usize),
    /// Lambdas or inner methods count for its decisions and its size.
    WithParts,
    Computes,
    Consequence(Consequence),
    /// It is in a method that answers requests.
    Endpoint,
    Topic(Topic),
    BadInput,
    /// It has no code of its own, but the other outcome throws.
    Allowed,
    /// Earlier conditions look at the same inputs, but the code expects the case.
    Overlap,
    FirstElement,
    FirstRound,
    SecondRound,
    ByArgument,
    CalledByTests,
    /// A public method hands the deciding inputs on, through so many calls.
    Steered(usize),
    Entry,
    Protected,
    /// It is not public, but tests or a framework call it.
    CalledFromOutside,
    /// It is a public method of a class that is not.
    Inherited,
    /// It is public only for the JVM, or for other packages of the project.
    Internal,
    /// It is internal itself, but users call it by a supertype's name.
    Implements,
    Indirect,
    Inner,
    Private,
    OneTestRunsBoth,
    Recent,

    Doubt(Doubt),
    Weak,
    Restates,
    OtherCaller,
    Unwrapped,
    PlainRound,
    SameSum,
    SameBuilder,
    PlainGuard,
    /// It is one more arm of a choice whose other arms have tests.
    Dispatch,
    Overload,
    HandedOn,
    JoinsText,
    Utility,
    PlainLoop,
    Rewraps,
    /// It only converts another type of a value whose other types have tests.
    OtherForm,
    Exits,
    Copy,
    /// The source shows no such decision, as in the inlined copy of a library's function.
    Unwritten,
    Trivial,
    Wiring,
    Example,
    Dead,
    Apart,
    EmptyLoop,
    EmptyInput,
    EmptyGuard,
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
    Abstract,
    Fed,
    Library,
    Framework,
    State,
    Result,
    Null,
    Crowd,
    Dispatch,
    Rounds,
    Exception,
    Defensive,
    Refuted,
    TooLarge,
}

impl Signal {
    /// How a test gets into a method that code outside the project may call.
    pub fn access(callers: &Callers, id: MethodId) -> Self {
        match callers.member(id) {
            _ if callers.is_internal(id) && callers.implements_api(id) => Self::Implements,
            _ if callers.is_internal(id) => Self::Internal,
            Some(member) if member.is(access::PUBLIC) => Self::Entry,
            Some(member) if member.is(access::PROTECTED) => Self::Protected,
            _ => Self::CalledFromOutside,
        }
    }

    pub fn topic(&self) -> Option<Topic> {
        if let Self::Topic(topic) = self { Some(*topic) } else { None }
    }

    pub fn points(self) -> i32 {
        match self {
            Self::Combination => 64,
            Self::NextRound => 48,
            Self::Interaction => 56,
            Self::NeverRan { decisions: 0 } => 30,
            Self::NeverRan { decisions } => 36 + 3 * decisions.min(5) as i32,
            Self::InTestedMethod => 40,
            Self::Branch | Self::Handler => 26,

            Self::Independent => 10,
            Self::OutlastsRound => -18,
            Self::Constant => 6,
            Self::Calls(count) => -4 * count as i32,
            Self::Fate(Fate::Call) => 3,
            Self::Fate(Fate::Decision | Fate::Field | Fate::Result) => 6,
            Self::Inner => -4,
            Self::Private => -8,

            Self::Topic(Topic::Setting | Topic::Flag) => 10,
            Self::Topic(Topic::Case | Topic::Elements) | Self::BadInput => 8,
            Self::Topic(Topic::Yes | Topic::Presence | Topic::Type | Topic::NotFound) => 6,
            Self::Topic(Topic::No) => 2,
            Self::Topic(Topic::Threshold) => 4,
            Self::Topic(Topic::Bound) => -4,
            Self::Topic(Topic::Bookkeeping) => -8,
            Self::Topic(Topic::Remainder) => -16,
            Self::Consequence(Consequence::Work) => 8,
            Self::Consequence(Consequence::Rejection | Consequence::Answer) => 4,
            Self::Consequence(Consequence::Log) => -20,
            Self::LinesBehind(count) => 2 * count.min(6) as i32,
            Self::Size(lines) => lines.min(8) as i32,
            Self::Computes => 2,
            Self::Overlap => -2,

            Self::Endpoint => 8,
            Self::ByArgument | Self::CalledByTests => 8,
            Self::Entry | Self::CalledFromOutside | Self::Internal | Self::Implements => 6,
            Self::Protected | Self::Steered(_) => 2,
            Self::Inherited => 2,
            Self::Indirect => -6,

            Self::OneTestRunsBoth => 3,
            Self::Recent => 6,
            Self::Doubt(_) => -15,
            _ => 0,
        }
    }

    pub fn quiet(self) -> Option<Quiet> {
        match self {
            Self::Doubt(_) | Self::Unexplained | Self::Unwritten => Some(Quiet::Doubtful),
            Self::Copy => Some(Quiet::Repeat),
            Self::Weak
            | Self::PlainGuard
            | Self::Dispatch
            | Self::HandedOn
            | Self::JoinsText
            | Self::SameBuilder
            | Self::Utility
            | Self::PlainLoop
            | Self::Rewraps
            | Self::OtherForm
            | Self::Exits
            | Self::Consequence(Consequence::Upkeep)
            | Self::Fate(Fate::Message) => Some(Quiet::Minor),
            Self::Restates
            | Self::OtherCaller
            | Self::Unwrapped
            | Self::PlainRound
            | Self::SameSum
            | Self::SameOutcome => Some(Quiet::Repeat),
            Self::Topic(Topic::Null) => Some(Quiet::Null),
            Self::Trivial | Self::Wiring | Self::Overload => Some(Quiet::Trivial),
            Self::Apart => Some(Quiet::Apart),
            Self::EmptyLoop | Self::EmptyInput | Self::EmptyGuard => Some(Quiet::EmptyLoop),
            Self::Behind => Some(Quiet::Behind),
            Self::Example => Some(Quiet::Example),
            Self::Deprecated => Some(Quiet::Deprecated),
            Self::Unreachable | Self::Dead => Some(Quiet::Unreachable),
            _ => None,
        }
    }

    /// Empty for one that goes without saying.
    pub fn words(self) -> Cow<'static, str> {
        Cow::Borrowed(match self {
            Self::Combination => "branch coverage cannot show it",
            Self::NextRound => "branch coverage cannot show it; it needs another round of the loop",
            Self::Interaction => "the code has run, but never in this combination",
            Self::NeverRan { decisions: 0 } => "",
            Self::NeverRan { decisions } => {
                return format!("it has {}", plural(decisions, "decision")).into();
            }
            Self::Branch => "",
            Self::InTestedMethod => "tests run its method",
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
            Self::ByArgument => "the arguments alone decide it",
            Self::CalledByTests => "tests already call the method",
            Self::Entry => "the method is public",
            Self::CalledFromOutside => "tests or a framework call the method",
            Self::Inner => "the method or its class is not public",
            Self::Private => "a test must go through a caller",
            Self::Protected => "the method is protected, so a test needs its package or a subclass",
            Self::Size(lines) => return format!("it has {}", plural(lines, "line")).into(),
            Self::WithParts => "those counts include its lambdas and helpers",
            Self::Consequence(Consequence::Work | Consequence::Answer | Consequence::Nothing) => "",
            Self::Topic(Topic::Yes | Topic::No | Topic::Elements) => "",
            Self::Consequence(Consequence::Rejection) => "it reports an error",
            Self::Consequence(Consequence::Failure) => "it throws",
            Self::Consequence(Consequence::Log) => "it only logs",
            Self::Consequence(Consequence::Upkeep) => "it only saves memory or time, which a test cannot see",
            Self::Allowed => "it is a case that the rule allows, where the other outcome throws",
            Self::Rewraps => "it only throws the exception on in another",
            Self::OtherForm => "it only converts another type of a tested value",
            Self::Exits => "it exits the JVM, so a test needs a process of its own",
            Self::Endpoint => "the method answers requests",
            Self::Topic(Topic::Setting) => "a setting decides it",
            Self::Topic(Topic::Flag) => "a parameter decides it",
            Self::Topic(Topic::Case) => "the code names this case",
            Self::FirstElement => "one element, or a count of 1, is enough",
            Self::FirstRound => "one round of the loop is enough",
            Self::SecondRound => "it needs a second round of the loop",
            Self::Topic(Topic::Presence) => "tests only have the case where the value is missing",
            Self::Topic(Topic::Type) => "the code names this type",
            Self::Topic(Topic::NotFound) => "a lookup must find nothing",
            Self::Topic(Topic::Null) => "it only guards against null, or falls back for it",
            Self::Topic(Topic::Emptiness) => "the value that it tests must be empty",
            Self::Topic(Topic::Threshold) => "the code names this limit",
            Self::Topic(Topic::Bound) => "it is a numeric bound",
            Self::Topic(Topic::Remainder) => "it is what remains when nothing matches",
            Self::Topic(Topic::Bookkeeping) => "the code's own bookkeeping decides it",
            Self::BySetting => "a setting chooses the value",
            Self::OutlastsRound => "no later round of the loop may overwrite the value",
            Self::Inherited => "a test can get to it through a supertype",
            Self::Indirect | Self::Internal => "",
            Self::Weak => "too little speaks for a test",
            Self::Restates => "an earlier gap asks for much the same test",
            Self::OtherCaller => "tests give the callee that case through other callers",
            Self::Unwrapped => "the callee only hides how the value is kept",
            Self::PlainRound => "it only moves a counter or a cursor on once more",
            Self::SameSum => "it only adds the same things up in another order",
            Self::PlainGuard => "it is a plain guard",
            Self::Dispatch => "it is like a tested arm of the same choice",
            Self::Overload => "it is a short variant of a tested overload",
            Self::HandedOn => "the callee only hands the value on, whatever it is",
            Self::JoinsText => "it only joins two texts that each have a test",
            Self::SameBuilder => "the assignment only hands a builder on",
            Self::Computes => "it has arithmetic",
            Self::Implements => "users call it through a public supertype",
            Self::Utility => "it is a general-purpose helper",
            Self::PlainLoop => "it only hands each element on",
            Self::Copy => "tests run a copy of the method in another class",
            Self::Unwritten => {
                "the source shows no such condition, so a library or the compiler may have put it there"
            }
            Self::BadInput => "a parser there throws this for a bad text",
            Self::Overlap => "",
            Self::Steered(calls) => {
                return format!("a public method gets there in {}", plural(calls, "call")).into();
            }
            Self::Wiring => "it sets a framework up",
            Self::Example => "it is an example or a benchmark",
            Self::Dead => "it is no API, and nothing in the project calls it",
            Self::Doubt(Doubt::Framework) => "the framework validates the argument first",
            Self::OneTestRunsBoth => "one test runs both ends",
            Self::Recent => "the code changed recently",
            Self::Doubt(Doubt::Tied) => {
                "its conditions depend on the same values, and may exclude each other"
            }
            Self::Doubt(Doubt::Fixed) => "no input seems to decide it",
            Self::Doubt(Doubt::Callers) => "the callers may never pass such a value",
            Self::Doubt(Doubt::Abstract) => {
                "no object has an interface or an abstract class for its own class"
            }
            Self::Doubt(Doubt::Fed) => {
                "no test calls the method itself, and its callers may never lead there"
            }
            Self::Doubt(Doubt::Library) => "a library calls the method, and chooses the argument",
            Self::Doubt(Doubt::State) => "the object may never be in such a state",
            Self::Doubt(Doubt::Result) => "the code may never give such a value",
            Self::Doubt(Doubt::Null) => "the value is null, which the code may keep away",
            Self::Doubt(Doubt::Crowd) => "it is one of many values, not all of which are meant for this use",
            Self::Doubt(Doubt::Dispatch) => "the code may never call it on an object of this class",
            Self::Doubt(Doubt::Rounds) => "the callers may never give the loop such rounds",
            Self::Doubt(Doubt::Exception) => "it needs an exception that may never be thrown",
            Self::Doubt(Doubt::Defensive) => "the code takes it for impossible",
            Self::Doubt(Doubt::Refuted) => "the pairs of that outcome are infeasible",
            Self::Doubt(Doubt::TooLarge) => "the method is too large to tell whether it is possible",
            Self::Trivial => "the method is routine, or only hands values on",
            Self::Apart => "no value of that choice gets there, as when tests use a mock",
            Self::EmptyLoop => "it only needs an empty loop",
            Self::EmptyInput => "it only needs empty input, which other tests give the callee",
            Self::EmptyGuard => "it is a plain answer to empty input",
            Self::Behind => "the code that calls it never ran",
            Self::Deprecated => "only deprecated code has or calls it",
            Self::Unreachable => "no caller in the project reaches it",
        })
    }
}
