//! Tells each method's effect with its reason.

use ducat_classfile::opcode::PUTFIELD;
use ducat_classfile::{Code, Label, MemberRef, access, descriptor, display, dotted};
use typed_arena::Arena;

use super::overrides::Override;
use super::solver::{Solver, Source};
use super::summary::{Cause, parameter};
use super::transfer::{Call, Dispatch, Transfer};
use crate::ClassPath;
use crate::loader::Declared;

/// How many calls deep a reason goes.
const REASON_DEPTH: usize = 4;

pub struct MethodEffect {
    pub name: String,
    pub descriptor: String,
    pub is_static: bool,
    /// Whether a call on a variable is a use of it. One that neither reads nor changes is.
    pub reads: bool,
    pub changes: bool,
    /// Counted from 1.
    pub changed_parameters: Vec<usize>,
    pub reason: String,
}

pub struct Listing {
    pub methods: Vec<MethodEffect>,
    /// As in [`crate::Findings`].
    pub missing: std::collections::BTreeSet<String>,
}

/// The effects of calling the methods that a class declares. `None` if it is not on the class path.
pub fn of_class(class_path: &ClassPath, overrides: &[Override], internal_name: &str) -> Option<Listing> {
    let arena = Arena::new();
    let mut solver = Solver::new(class_path, &arena, overrides);
    let class = solver.hierarchy.class(internal_name.as_bytes())?;
    let written = class.file.methods.iter().filter(|it| !it.is_synthetic() && it.name != b"<clinit>");
    let methods = written.map(|method| solver.effect_of(Declared { class, method })).collect();
    Some(Listing { methods, missing: solver.missing() })
}

impl<'a> Solver<'a> {
    fn effect_of(&mut self, declared: Declared<'a>) -> MethodEffect {
        let Declared { method, .. } = declared;
        let is_static = method.is(access::STATIC);
        let is_constructor = method.name == b"<init>";
        let dispatch = if is_static || is_constructor { Dispatch::Direct } else { Dispatch::Virtual };
        let node = self.settled(Call { method: declared.reference(), dispatch });
        let summary = self.nodes[node].summary;
        let has_receiver = dispatch == Dispatch::Virtual;
        let changes = has_receiver && summary.changes() & 1 != 0;
        let is_changed = |number: &usize| summary.changes() & parameter(number - usize::from(is_static)) != 0;
        let changed_parameters: Vec<_> =
            (1..=descriptor::parameter_names(method.descriptor).len()).filter(is_changed).collect();
        let subject =
            if changes { Some(0) } else { changed_parameters.first().map(|it| it - usize::from(is_static)) };
        MethodEffect {
            name: display(method.name).into(),
            descriptor: display(method.descriptor).into(),
            is_static,
            reads: has_receiver && (!changes || summary.reads & 1 != 0),
            changes,
            changed_parameters,
            reason: self.reason(node, subject.map(parameter), REASON_DEPTH),
        }
    }

    /// Why a node's method changes these parameters or, with `None`, why it changes none.
    fn reason(&mut self, number: usize, changed: Option<u16>, depth: usize) -> String {
        let node = &self.nodes[number];
        let cause =
            node.causes.iter().find(|cause| changed.is_some_and(|it| cause.1 & it != 0)).map(|cause| cause.0);
        match (&node.source, cause) {
            (Source::Contract(reason), _) => (*reason).into(),
            (Source::Stated(stated), _) => format!("ducat.toml says so for {}", stated.pattern),
            (Source::Missing(class), _) => format!("{} is not on the class path", dotted(class)),
            (&Source::Code(declared), Some(Cause::Instruction(at))) => self.deed(declared, at, depth),
            (&Source::Code(declared), _) => match node.cache {
                Some(at) => format!("it only fills a cache: {}", self.deed(declared, at, depth)),
                None => "it writes to nothing that it is given".into(),
            },
            (Source::Targets(targets), _) => {
                let target = if let Some(Cause::Target(target)) = cause { target } else { targets[0] };
                let runs = self.nodes[target].method;
                let is_own = self.nodes[target].method.owner == node.method.owner;
                let reason = self.reason(target, changed, depth);
                if is_own || changed.is_none() {
                    reason
                } else {
                    format!("it may run {}: {reason}", short(runs))
                }
            }
        }
    }

    fn deed(&mut self, Declared { class, method }: Declared<'a>, at: Label, depth: usize) -> String {
        let Ok(Some(code)) = Code::of(&class.file, method) else { return String::new() };
        let instruction = &code.instructions[at];
        let place = Some(code.lines()[at])
            .filter(|&line| line != 0)
            .map_or(String::new(), |line| format!(" at {line}"));
        match instruction.constant_index().and_then(|index| class.file.pool.member(index).ok()) {
            Some(field) if instruction.opcode == PUTFIELD => format!("it writes {}{place}", short(field)),
            Some(member) if let Some(call) = Transfer::of(&class.file).call(instruction, member) => {
                let callee = self.settled(call);
                let goes_on = depth > 1 && !matches!(self.nodes[callee].source, Source::Contract(_));
                let further = goes_on.then(|| self.reason(callee, Some(u16::MAX), depth - 1));
                let further = further
                    .map(|it| it.strip_prefix("it ").map_or(format!(": {it}"), |it| format!(", which {it}")));
                format!("it calls {}{place}{}", short(call.method), further.unwrap_or_default())
            }
            _ => format!("it writes an element of an array{place}"),
        }
    }
}

/// As in `Bill.add`.
fn short(member: MemberRef) -> String {
    format!("{}.{}", display(member.owner).rsplit('/').next().unwrap_or_default(), display(member.name))
}
