//! Matches the copies that the weaver makes, of around advice and of constructors, with their originals.

use std::ops::Range;

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassName, Label, MemberRef};

use super::declarations::role;
use super::roles::{AdviceKind, Role};
use crate::{Class, Method};

/// What may follow the call of the body, to turn its result into that of `proceed`.
const MAX_CONVERSIONS: usize = 3;

/// A method of which another has a copy.
#[derive(Debug)]
pub(crate) struct CopiedMethod {
    /// Its position in its class file.
    pub index: usize,
    /// For each instruction of the method that has the copy, the original's. What replaces a `proceed` has that call's.
    pub labels: Vec<Option<Label>>,
}

/// The aspects whose advice has copies in a class, with repeats.
pub fn inlined_aspects<'a>(class: &Class<'a>) -> impl Iterator<Item = &'a ClassName> {
    (0..class.file.methods.len()).filter_map(|method| match role(class, method) {
        Role::InlinedAdvice { aspect, .. } => Some(aspect),
        _ => None,
    })
}

impl CopiedMethod {
    /// The around advice of which `copy` is a copy, if this build of `aspect` has it.
    pub fn advice(copy: &Method, aspect: &Class) -> Option<Self> {
        let Role::InlinedAdvice { aspect: name, body } = role(copy.class, copy.index) else { return None };
        if name != aspect.file.name {
            return None;
        }
        let methods = aspect.file.methods.iter().enumerate();
        let mut around =
            methods.filter(|&(index, _)| role(aspect, index) == Role::Advice(AdviceKind::Around));
        around.find_map(|(index, member)| {
            let labels = align(copy, &Method::decode(aspect, member).ok()?, body)?;
            Some(Self { index, labels: labels.into_iter().map(Some).collect() })
        })
    }
}

/// The constructors of its class of which `caller` has a copy.
pub(crate) fn copied_constructors(caller: &Method) -> Vec<CopiedMethod> {
    let copies = caller.weave.constructor_copies.iter();
    copies.filter_map(|copy| constructor_at(caller, copy.stores.end..copy.end)).collect()
}

/// The constructor that has the opcodes and lines of these instructions.
fn constructor_at(caller: &Method, copy: Range<Label>) -> Option<CopiedMethod> {
    let class = caller.class;
    let written = |method: &Method, labels: Range<Label>| -> Vec<Label> {
        labels.filter(|&at| method.source_instruction(at).is_some()).collect()
    };
    let shape = |method: &Method, at: Label| {
        (method.source_instruction(at).map(|written| written.opcode), method.lines[at])
    };
    let copied = written(caller, copy);
    let constructors = class.file.methods.iter().filter(|member| member.name == b"<init>");
    for callee in constructors.flat_map(|member| Method::decode(class, member)) {
        let original = written(&callee, callee.labels());
        // A shell's return is the weaver's.
        let is_shell = matches!(role(class, callee.index), Role::Shell { .. });
        let fits = if is_shell { original.len() <= copied.len() } else { original.len() == copied.len() };
        let pairs = copied.iter().zip(&original);
        if fits && pairs.clone().all(|(&at, &label)| shape(caller, at) == shape(&callee, label)) {
            let mut labels = vec![None; caller.labels().len()];
            for (&at, &label) in pairs {
                labels[at] = Some(label);
            }
            return Some(CopiedMethod { index: callee.index, labels });
        }
    }
    None
}

/// A copy of advice has the same instructions, but for each `proceed`.
fn align(copy: &Method, advice: &Method, body: usize) -> Option<Vec<Label>> {
    let bodies = &copy.class.weaving.bodies;
    let code = copy.instructions();
    let proceeds = advice.labels().filter(|&label| advice.member_at(label).is_some_and(is_proceed));
    let ends: Vec<_> = proceeds.chain([advice.lines.len()]).collect();
    let fits = |at: Label, stretch: Range<Label>| {
        let is_last = stretch.end == advice.lines.len();
        let after = code.get(at + stretch.len());
        after.map_or(is_last, |next| next.is_store() && !is_last)
            && (at..).zip(stretch).all(|(at, label)| is_same((copy, at), (advice, label)))
    };
    let mut labels: Vec<_> = (0..ends[0]).collect();
    if !fits(0, 0..ends[0]) {
        return None;
    }
    for pair in ends.windows(2) {
        let proceed = pair[0];
        let stretch = pair[0] + 1..pair[1];
        let calls_body = |&at: &Label| bodies.dispatched_by(&copy.class.file, &code[at]) == Some(body);
        let call = (labels.len()..code.len()).find(calls_body)?;
        let start = (call + 1..=call + 1 + MAX_CONVERSIONS).find(|&at| fits(at, stretch.clone()))?;
        labels.resize(start, proceed);
        labels.extend(stretch);
    }
    Some(labels)
}

fn is_proceed(callee: MemberRef) -> bool {
    (callee.name.starts_with(b"ajc$around$") && callee.name.ends_with(b"proceed"))
        || (callee.name == b"proceed" && callee.owner == b"org/aspectj/lang/ProceedingJoinPoint")
}

fn is_same((copy, at): (&Method, Label), (advice, label): (&Method, Label)) -> bool {
    let Some(copied) = copy.instructions().get(at) else { return false };
    let name = |method: &Method<'_>, label| method.member_at(label).map(|member| member.name.to_vec());
    // The aspect that ran may reach directly what a copy needs an accessor for.
    let is_accessor = copy.member_at(at).is_some_and(|callee| callee.name.starts_with(b"ajc$inlineAccess"));
    copy.lines[at] == advice.lines[label]
        && match advice.instructions()[label].opcode {
            GETSTATIC..=INVOKEINTERFACE if is_accessor => true,
            opcode => copied.opcode == opcode && name(copy, at) == name(advice, label),
        }
}
