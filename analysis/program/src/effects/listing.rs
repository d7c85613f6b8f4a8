//! Lists the effect of each method of a class with its reason, for `ducat effects`.

use std::collections::BTreeSet;

use ducat_classfile::opcode::PUTFIELD;
use ducat_classfile::{ClassName, Code, Label, MemberRef, descriptor, display};
use ducat_data::Override;
use ducat_method::Class;
use ducat_method::source_names::name_in_source;
use typed_arena::Arena;

use super::sets::{Binding, Parameters};
use super::solver::{Basis, Cause, NodeId, Solver};
use super::transfer::{Call, Dispatch, Transfer};
use crate::class_path::ClassPath;
use crate::loader::DeclaredMethod;

/// How many calls deep a reason goes.
const REASON_DEPTH: usize = 4;

pub struct Listing {
    pub methods: Vec<MethodEffect>,
    /// The dotted names of the classes whose methods were taken to change nothing, since they were not found.
    pub missing: BTreeSet<String>,
}

pub struct MethodEffect {
    pub name: String,
    pub descriptor: String,
    pub is_static: bool,
    /// Whether a call on a variable is a use of it. A call that neither reads nor changes its receiver is.
    pub reads: bool,
    /// Whether it may change its receiver.
    pub changes: bool,
    /// Counted from 1.
    pub changed_parameters: Vec<usize>,
    pub reason: String,
}

impl Listing {
    /// The effects of calling the methods that a class declares. `None` if it is not on the class path.
    pub fn of(class_path: &ClassPath, overrides: &[Override], class: &ClassName) -> Option<Self> {
        let arena = Arena::new();
        let mut solver = Solver::new(class_path, &arena, overrides);
        let class = solver.loader.class(class)?;
        let source = Class::parse(class.file.bytes).ok()?;
        let mut methods = Vec::new();
        for (index, member) in class.file.methods.iter().enumerate() {
            if !member.is_synthetic() && member.name != b"<clinit>" {
                methods.push(effect_of(
                    &mut solver,
                    DeclaredMethod { class, member },
                    name_in_source(&source, index),
                ));
            }
        }
        Some(Self { methods, missing: solver.missing() })
    }
}

fn effect_of<'a>(solver: &mut Solver<'a>, method: DeclaredMethod<'a>, name: String) -> MethodEffect {
    let member = method.member;
    let binding = Binding::of(member);
    // No variable has the receiver of a constructor yet.
    let has_receiver = binding == Binding::Instance && member.name != b"<init>";
    let dispatch = if has_receiver { Dispatch::Virtual } else { Dispatch::Direct };
    let node = solver.solve(Call { method: method.reference(), dispatch });
    let summary = solver[node].summary;

    let is_changed =
        |number| binding.parameter(number).is_some_and(|parameter| summary.changes().overlaps(parameter));
    let changes = has_receiver && is_changed(0);
    let parameter_count = descriptor::parameter_names(member.descriptor).len();
    let changed_parameters: Vec<_> = (1..=parameter_count).filter(|&number| is_changed(number)).collect();
    let first_changed = if changes { Some(0) } else { changed_parameters.first().copied() };
    let explained = first_changed.and_then(|number| binding.parameter(number)).unwrap_or(Parameters::NONE);
    MethodEffect {
        name,
        descriptor: display(member.descriptor).into(),
        is_static: binding == Binding::Static,
        reads: has_receiver && (!changes || summary.reads.overlaps(Parameters::RECEIVER)),
        changes,
        changed_parameters,
        reason: reason(solver, node, explained, REASON_DEPTH),
    }
}

/// Why a call changes one of the parameters `changed` or, if there are none, why it changes nothing.
fn reason(solver: &mut Solver, id: NodeId, changed: Parameters, depth: usize) -> String {
    let node = &solver[id];
    let cause =
        node.causes.iter().find(|(_, parameters)| parameters.overlaps(changed)).map(|&(cause, _)| cause);
    match node.basis {
        Basis::Contract(contract) => contract.reason.into(),
        Basis::Stated(stated, _) => format!("ducat.toml says so for {}", stated.pattern),
        Basis::Missing(class) => format!("{class} is not on the class path"),
        Basis::Code(method) => match (cause, node.cache_write) {
            (Some(Cause::Instruction(at)), _) => describe_change(solver, method, at, depth),
            (_, Some(at)) => format!("it only fills a cache: {}", describe_change(solver, method, at, depth)),
            (_, None) => "it writes to nothing that it is given".into(),
        },
        Basis::Targets(ref targets) => {
            let target = if let Some(Cause::Target(target)) = cause { target } else { targets[0] };
            let target_method = solver[target].method;
            let is_same_class = target_method.owner == node.method.owner;
            let reason = reason(solver, target, changed, depth);
            if is_same_class || changed.is_empty() {
                reason
            } else {
                format!("it may run {}: {reason}", short_name(target_method))
            }
        }
    }
}

/// Says what an instruction writes or calls, and goes on into the callee while `depth` lasts.
fn describe_change<'a>(
    solver: &mut Solver<'a>,
    method: DeclaredMethod<'a>,
    at: Label,
    depth: usize,
) -> String {
    let Ok(Some(code)) = Code::of(&method.class.file, method.member) else { return String::new() };
    let instruction = &code.instructions[at];
    let at_line = match code.lines()[at] {
        0 => String::new(),
        line => format!(" at {line}"),
    };
    let transfer = Transfer::of(&method.class.file);
    let member = transfer.member(instruction);
    if let (PUTFIELD, Some(field)) = (instruction.opcode, member) {
        return format!("it writes {}{at_line}", short_name(field));
    }
    let Some(call) = member.and_then(|member| transfer.call(instruction, member)) else {
        return format!("it writes an element of an array{at_line}");
    };
    let calls = format!("it calls {}{at_line}", short_name(call.method));
    let callee = solver.solve(call);
    if depth <= 1 || matches!(solver[callee].basis, Basis::Contract(_)) {
        return calls;
    }
    let further = reason(solver, callee, Parameters::ALL, depth - 1);
    match further.strip_prefix("it ") {
        Some(predicate) => format!("{calls}, which {predicate}"),
        None => format!("{calls}: {further}"),
    }
}

/// A name such as `Bill.add`.
fn short_name(member: MemberRef) -> String {
    format!("{}.{}", member.owner.without_package(), display(member.name))
}
