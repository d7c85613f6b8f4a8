//! What is kept of a class to follow data across methods. It borrows nothing from the class file.

mod ends;
mod steps;

use ducat_classfile::{access, display};

use super::constants::Test;
use super::woven::{Home, Original};
use super::{Accesses, Accessors, Base, FieldRef, FindClass, Value, WriterId, WriterIds, fields};
use crate::aspects::{self, Role};
use crate::requirements::{Analysed, EnumSizes, Position, Route, Turn};
use crate::{Class, Exit, Flow, Requirements};

pub struct Outline {
    /// Internal, as are the other names of classes.
    pub name: String,
    /// As the source has it.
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
    /// That of each step's instruction.
    pub offsets: Vec<u16>,
    pub next: Vec<usize>,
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
    Throw(Catch),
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
    /// That of its first operand.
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
    test: Option<Test>,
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
        let mut own = way.sightings.iter().filter(|it| it.0 == self.method && it.1 == self.at.offset);
        own.all(|(.., exit)| exit.is_some_and(|it| Some(it.from) == decided_at && it.to.is_some() != jumps))
    }
}

impl Outline {
    pub fn of(class: &Class, enum_sizes: EnumSizes, find_class: FindClass) -> Self {
        let file = &class.file;
        let ids = WriterIds::of(class.file.bytes);
        let (requirements, mut flows) = Requirements::with_flows(class, enum_sizes);
        let own_flows = flows.len();
        let mut homes = Vec::new();
        for (_, member) in class.followed_methods().into_iter().filter(|_| !class.weaving.is_empty()) {
            let Ok(flow) = Flow::of(class, member) else { continue };
            if let Some(home) = Home::of(&flow, &flows[..own_flows], find_class) {
                homes.push(home);
                flows.push(Analysed::aside(flow));
            }
        }
        let field = |(index, member): (usize, &ducat_classfile::Member)| Field {
            name: display(member.name).into(),
            descriptor: display(member.descriptor).into(),
            is_static: member.is(access::STATIC),
            source_name: fields::source_name(class, member).filter(|_| fields::is_followed(class, member)),
            default_value: ids.default_value(index),
        };
        let mut outline = Self {
            name: display(file.name).into(),
            simple_name: display(file.simple_name()).into(),
            supertypes: [file.super_name]
                .iter()
                .chain(&file.interfaces)
                .map(|it| display(it).into())
                .collect(),
            is_aspect: aspects::is_aspect(class),
            fields: file.fields.iter().enumerate().map(field).collect(),
            is_abstract: file.access & access::ABSTRACT != 0,
            methods: Vec::new(),
            references: Vec::new(),
            writes: Vec::new(),
            reads: Vec::new(),
            arguments: Vec::new(),
        };
        let accessors = Accessors::new(find_class);
        let accesses: Vec<_> = flows.iter().map(|it| Accesses::of(&it.flow, &accessors).ok()).collect();
        let mut ends = ends::Ends::new(&mut outline, &flows, &homes, ids, enum_sizes);
        ends.add_arguments(&accesses[..own_flows], &requirements);
        let bodies = file.methods.iter().enumerate().map(|(index, member)| {
            let written = flows.iter().position(|it| it.index == index);
            let generated = written.is_none().then(|| Flow::of(class, member).ok()).flatten();
            let of_generated = generated.as_ref().and_then(|flow| Accesses::of(flow, &accessors).ok());
            let code = match written {
                Some(written) => Some(&flows[written].flow).zip(accesses[written].as_ref()),
                None => generated.as_ref().zip(of_generated.as_ref()),
            };
            let shown = requirements.methods.iter().find(|it| it.index == index);
            Body {
                name: display(member.name).into(),
                descriptor: display(member.descriptor).into(),
                access: member.access,
                shown: shown.map(|it| (it.name.clone(), it.descriptor.clone(), it.line)),
                has_this: code.is_none_or(|(flow, _)| super::operands::has_this(&flow.method)),
                part: match aspects::declared_role(class, index) {
                    Role::Advice(_) => Part::Advice,
                    Role::InterType { target, .. } => Part::Introduction { target: display(target).into() },
                    _ => Part::Member,
                },
                is_moved: aspects::declaration(class, index) != index,
                copy_of: written.and_then(|it| homes.get(it.checked_sub(own_flows)?)?.advice()),
                is_annotated: member.attribute("RuntimeVisibleAnnotations").is_some(),
                blocks: code.map_or(Vec::new(), |(flow, it)| steps::blocks(flow, it, written, &mut ends)),
            }
        });
        outline.methods = bodies.collect();
        outline
    }
}
