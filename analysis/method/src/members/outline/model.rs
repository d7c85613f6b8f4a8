//! The types of an outline.

use ducat_data::{Exit, WriterId};

use crate::frameworks::Filling;
use crate::items::{Position, Route, Turn};
use crate::members::accesses::Base;
use crate::members::constants::{Test, Value};
use crate::members::fields::FieldRef;
use crate::members::woven::Original;

pub struct Outline {
    /// The internal name, as are the other names of classes.
    pub name: String,
    /// The name that the source gives the class.
    pub simple_name: String,
    /// The superclass first.
    pub supertypes: Vec<String>,
    pub is_abstract: bool,
    pub is_aspect: bool,
    /// By position in the class file.
    pub fields: Vec<Field>,
    /// By position in the class file.
    pub methods: Vec<Body>,
    /// The fields that its code refers to.
    pub references: Vec<FieldRef>,
    pub writes: Vec<Write>,
    pub reads: Vec<Read>,
    /// The pairs of its arguments, which need no other class.
    pub arguments: Vec<Argument>,
}

pub struct Field {
    pub name: String,
    pub descriptor: String,
    pub is_static: bool,
    /// `None` unless class scope follows it.
    pub source_name: Option<String>,
    pub default_value: WriterId,
    pub filling: Option<Filling>,
    /// The writes from outside that count as the framework's. Empty unless that is a definition.
    pub fillers: Vec<WriterId>,
    /// What is known of the values that they write.
    pub filled_value: Option<Value>,
}

pub struct Body {
    pub name: String,
    pub descriptor: String,
    pub access: u16,
    /// The name, descriptor and line that reports give it, unless it is generated.
    pub shown: Option<(String, String, u16)>,
    /// Whether its first operand is `this` to its code.
    pub has_this: bool,
    pub part: Part,
    /// Whether it is code that around advice proceeds to, which only the weaver's code calls.
    pub is_moved: bool,
    /// For a copy of around advice, the aspect and the position of the advice there.
    pub copy_of: Option<(String, usize)>,
    pub is_annotated: bool,
    /// Empty if it has no code that can be analysed.
    pub blocks: Vec<Block>,
}

/// What the source declares a method as.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Part {
    Member,
    Advice,
    /// An aspect's member of another type.
    Introduction {
        target: String,
    },
}

pub struct Block {
    pub steps: Vec<Step>,
    /// The offset of each step's instruction.
    pub offsets: Vec<u16>,
    pub next: Vec<usize>,
    /// The way to each of `next`.
    pub exits: Vec<Exit>,
    pub returns: bool,
}

pub enum Step {
    /// An index into [`Outline::reads`].
    Read {
        reference: usize,
        base: Base,
        read: usize,
    },
    /// An index into [`Outline::writes`], or `None` for a write that the source does not show.
    Write {
        reference: usize,
        base: Base,
        write: Option<usize>,
    },
    Call(Box<Call>),
    MayThrow(Catch),
}

/// Where an exception goes.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Catch {
    /// Indexes of blocks.
    pub handlers: Vec<usize>,
    pub escapes: bool,
}

pub struct Call {
    pub owner: String,
    pub name: String,
    pub descriptor: String,
    pub kind: CallKind,
    /// The base of its first operand.
    pub base: Base,
    pub offset: u16,
    pub catch: Catch,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CallKind {
    Bound,
    Virtual,
    /// Other code may call a lambda here, or not. One that `escapes` may also be called at any later time.
    Lambda {
        escapes: bool,
    },
}

/// A definition as the source shows it. The compiler may have copied it.
pub struct Write {
    pub method: usize,
    /// `None` for a parameter's value at entry.
    pub at: Option<Position>,
    /// One for each copy.
    pub ids: Vec<WriterId>,
    pub target: Target,
    pub base: Base,
    pub value: Option<Value>,
    pub copy_of: Option<Original>,
}

pub enum Target {
    /// An index into [`Outline::references`], and what the source has before the dot.
    Field(usize, Option<String>),
    Local(String),
}

/// A use as the source shows it.
pub struct Read {
    pub method: usize,
    pub at: Position,
    pub target: Target,
    pub base: Base,
    /// Equal for the loads of one line and block that feed the same decision, or none.
    pub group: usize,
    /// One for a c-use.
    pub ways: Vec<Way>,
    pub copy_of: Option<Original>,
    pub(super) test: Option<Test>,
}

/// A c-use, or one outcome of a p-use.
pub struct Way {
    pub turn: Option<Turn>,
    pub route: Route,
    /// Each copy's method, offset and exit.
    pub sightings: Vec<(usize, u16, Option<Exit>)>,
}

/// Indexes into [`Outline::writes`] and [`Outline::reads`].
pub struct Argument {
    pub write: usize,
    pub read: usize,
    pub route: Route,
}

impl Read {
    /// Whether a value decides its test the other way.
    pub fn rules_out(&self, way: &Way, value: Value) -> bool {
        let Some(jumps) = self.test.as_ref().and_then(|test| test.jumps(value)) else { return false };
        let decided_at = way.turn.map(|turn| turn.decision.offset);
        let mut own = way
            .sightings
            .iter()
            .filter(|&&(method, offset, _)| method == self.method && offset == self.at.offset);
        own.all(|(.., exit)| {
            exit.is_some_and(|exit| Some(exit.from) == decided_at && exit.to.is_some() != jumps)
        })
    }
}
