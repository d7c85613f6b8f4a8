//! Matches the copies that the weaver makes, of around advice and of constructors, with their originals.

use std::ops::Range;

use ducat_classfile::opcode::*;
use ducat_classfile::{Label, MemberRef};

use super::{AdviceKind, Role, role};
use crate::{Class, Method};

/// What may follow the call of the body, to turn its result into that of `proceed`.
const MAX_CONVERSIONS: usize = 3;

#[derive(Debug)]
pub struct AdviceCopy {
    /// The position of the advice in its aspect's class file.
    pub advice: usize,
    /// For each instruction of the copy, that of the advice. All that replaces a `proceed` has that call's.
    pub labels: Vec<Label>,
}

/// The internal names of the aspects whose advice has copies in a class, with repeats.
pub fn inlined_aspects<'a>(class: &Class<'a>) -> impl Iterator<Item = &'a [u8]> {
    (0..class.file.methods.len()).filter_map(|method| match role(class, method) {
        Role::InlinedAdvice { aspect, .. } => Some(aspect),
        _ => None,
    })
}

impl AdviceCopy {
    /// `None` unless `copy` is inlined advice, and this build of `aspect` has that advice.
    pub fn of(copy: &Method, aspect: &Class) -> Option<Self> {
        let Role::InlinedAdvice { aspect: name, body } = role(copy.class, copy.index) else { return None };
        let methods = aspect.file.methods.iter().enumerate().filter(|_| name == aspect.file.name);
        let mut around = methods.filter(|&(it, _)| role(aspect, it) == Role::Advice(AdviceKind::Around));
        around.find_map(|(advice, member)| {
            let labels = align(copy, &Method::decode(aspect, member).ok()?, body)?;
            Some(Self { advice, labels })
        })
    }
}

/// Each constructor of which `caller` has a copy, with its label for each instruction of that copy.
pub(crate) fn copied_constructors(caller: &Method) -> Vec<(usize, Vec<Option<Label>>)> {
    let class = caller.class;
    let written = |method: &Method, labels: Range<Label>| -> Vec<_> {
        labels
            .filter_map(|at| Some((at, (method.source_instruction(at)?.opcode, method.lines[at]))))
            .collect()
    };
    let found = caller.weave.constructor_copies.iter().filter_map(|copy| {
        let copied = written(caller, copy.stores.end..copy.end);
        let constructors = class.file.methods.iter().filter(|member| member.name == b"<init>");
        constructors.flat_map(|member| Method::decode(class, member)).find_map(|callee| {
            let original = written(&callee, 0..callee.lines.len());
            // A shell's return is the weaver's.
            let is_shell = matches!(role(class, callee.index), Role::Shell { .. });
            let is_same = (is_shell || original.len() == copied.len())
                && original.iter().map(|it| it.1).eq(copied.iter().map(|it| it.1).take(original.len()));
            let mut labels = vec![None; caller.lines.len()];
            for (copy, original) in copied.iter().zip(&original) {
                labels[copy.0] = Some(original.0);
            }
            is_same.then_some((callee.index, labels))
        })
    });
    found.collect()
}

/// A copy of advice has the same instructions, but for each `proceed`.
fn align(copy: &Method, advice: &Method, body: usize) -> Option<Vec<Label>> {
    let bodies = &copy.class.weaving.bodies;
    let code = copy.instructions();
    let proceeds = (0..advice.lines.len()).filter(|&label| advice.member_at(label).is_some_and(is_proceed));
    let ends: Vec<_> = proceeds.chain([advice.lines.len()]).collect();
    let fits = |at: Label, stretch: Range<Label>| {
        let is_last = stretch.end == advice.lines.len();
        let after = code.get(at + stretch.len());
        after.map_or(is_last, |it| it.is_store() && !is_last)
            && (at..).zip(stretch).all(|(at, label)| is_same((copy, at), (advice, label)))
    };
    let mut labels: Vec<_> = (0..ends[0]).collect();
    fits(0, 0..ends[0]).then_some(())?;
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
    let name = |method: &Method<'_>, label| method.member_at(label).map(|it| it.name.to_vec());
    // The aspect that ran may reach directly what a copy needs an accessor for.
    let is_accessor = copy.member_at(at).is_some_and(|it| it.name.starts_with(b"ajc$inlineAccess"));
    copy.lines[at] == advice.lines[label]
        && match advice.instructions()[label].opcode {
            GETSTATIC..=INVOKEINTERFACE if is_accessor => true,
            opcode => copied.opcode == opcode && name(copy, at) == name(advice, label),
        }
}
