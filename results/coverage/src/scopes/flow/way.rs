//! The copies by which a value gets from its origin to a use.

use std::sync::Arc;

use ducat_data::ClassId;
use ducat_method::values::SinkKind;
use ducat_program::flows::MethodId;

use super::linked::LinkedProject;
use super::links::Link;
use super::pool::Pool;

/// One place at which a value is handed on.
#[derive(Debug, Clone)]
pub struct Handover {
    pub kind: HandoverKind,
    /// The binary name of the class that has it.
    pub class: String,
    pub class_id: ClassId,
    /// The path of that class's source, in the form of [`ClassReport::source`](crate::ClassReport::source).
    pub source: Option<String>,
    pub method: String,
    pub line: u16,
    /// For an assignment to a local, that of its store.
    pub offset: Option<u16>,
    /// The variable or the field that gets the value, or the method that it is passed to or comes from.
    pub name: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum HandoverKind {
    Assignment,
    Argument,
    Return,
    /// The call that a `return` comes back to.
    Result,
    Capture,
    FieldWrite,
    FieldRead,
}

impl HandoverKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Assignment => "assignment",
            Self::Argument => "argument",
            Self::Return => "return",
            Self::Result => "result",
            Self::Capture => "capture",
            Self::FieldWrite => "field-write",
            Self::FieldRead => "field-read",
        }
    }
}

/// What the ranking of a missed pair needs to know of its way, and of the other values of its choice.
#[derive(Debug)]
pub(crate) struct WaySummary {
    pub legs: Box<[Leg]>,
    /// How many other origins of the same method can get to the use.
    pub rivals: usize,
    /// Whether a test has got any origin of that method there.
    pub has_covered_rival: bool,
}

/// The part of a way that lies in one method.
#[derive(Debug)]
pub(crate) struct Leg {
    pub class: ClassId,
    pub method: usize,
    /// The offset of the instruction that gives the value. `None` for a parameter.
    pub start: Option<u16>,
    /// The offset of the instruction that takes it.
    pub end: u16,
    /// Its position among that instruction's operands.
    pub operand: u8,
}

pub(super) fn legs_of(link: &Link, project: &LinkedProject) -> Box<[Leg]> {
    let legs = link.legs.iter().filter_map(|&(source, sink)| {
        let taken = project.sink(sink)?.operand;
        Some(Leg {
            class: project.class(sink.method).stored.id,
            method: sink.method.method.into(),
            start: project.origin(source)?.at.map(|at| at.offset),
            end: taken.offset,
            operand: taken.operand,
        })
    });
    legs.collect()
}

/// By their method, kind, line, offset and name.
pub(super) type Handovers<'p> = Pool<(u16, HandoverKind, u16, Option<u16>, Option<&'p str>), Handover>;

/// Those in methods that nobody wrote are left out.
pub(super) fn copies_of<'p>(
    link: &Link,
    project: &'p LinkedProject,
    known: &Handovers<'p>,
) -> Box<[Arc<Handover>]> {
    let mut copies = Vec::new();
    let mut add = |id: MethodId, kind, line, offset, name: Option<&'p str>| {
        if let Some(method) = project.method(id).filter(|_| project.program.method(id).is_written) {
            let class = project.class(id);
            copies.push(known.get(id.class, (id.method, kind, line, offset, name), || Handover {
                kind,
                class: class.stored.file.name.clone(),
                class_id: class.stored.id,
                source: project.source_of(id),
                method: method.written.name.clone(),
                line,
                offset,
                name: name.map(String::from),
            }));
        }
    };
    for (position, &(source, id)) in link.legs.iter().enumerate() {
        let Some(sink) = project.sink(id) else { continue };
        for copy in sink.copies_from(source.source).into_iter().flatten() {
            add(
                id.method,
                HandoverKind::Assignment,
                copy.at.line,
                Some(copy.at.offset),
                Some(&copy.variable),
            );
        }
        let Some(&(next, onward)) = link.legs.get(position + 1) else { break };
        let arrival = project.origin(next);
        let arrives_as = arrival.and_then(|arrival| arrival.maker.text());
        let (kind, name, on_arrival) = match project.program.sink(id).kind {
            // The constructor of a closure's class stands for the capture.
            SinkKind::Argument(_)
                if matches!(project.program.sink(onward).kind, SinkKind::CapturedField(_)) =>
            {
                (HandoverKind::Capture, None, None)
            }
            SinkKind::Argument(_) => (HandoverKind::Argument, sink.callee.as_deref(), None),
            SinkKind::Return => (HandoverKind::Return, None, Some(HandoverKind::Result)),
            SinkKind::Field(_) => (HandoverKind::FieldWrite, arrives_as, Some(HandoverKind::FieldRead)),
            SinkKind::BoxWrite => (HandoverKind::Assignment, arrives_as, None),
            _ => (HandoverKind::Capture, arrives_as, None),
        };
        add(id.method, kind, sink.line, None, name);
        if let Some((kind, at)) = on_arrival.zip(arrival.and_then(|arrival| arrival.at)) {
            add(next.method, kind, at.line, None, arrives_as);
        }
    }
    copies.into()
}
