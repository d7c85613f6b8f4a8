//! Leaves out what only a failing `assert` reaches: the outcomes that lead to the failure, and its message.

use ducat_method::items::Turn;
use ducat_method::{Class, FailingAsserts};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lambdas::{add_lambdas, reference_to};
use crate::{ClassReport, Status};

/// Ignores the failing code within the methods of a class. Returns the positions of the methods that are all message.
pub(super) fn ignore_failures(report: &mut ClassReport, bytes: &[u8]) -> FxHashSet<usize> {
    let Ok(class) = Class::parse(bytes) else { return FxHashSet::default() };
    let failing: FxHashMap<_, _> = report
        .methods
        .iter()
        .filter_map(|method| Some((method.index, FailingAsserts::of(&class, method.index)?)))
        .collect();
    let fails_at =
        |method: usize, offset: u16| failing.get(&method).is_some_and(|code| code.has_offset(offset));
    for method in &mut report.methods {
        let index = method.index;
        let leads_to_failure = |turn: Turn| fails_at(index, turn.target.offset);
        for requirement in &mut method.requirements {
            let turn = requirement.as_pair().and_then(|pair| pair.turn);
            if fails_at(index, requirement.at.offset) || turn.is_some_and(leads_to_failure) {
                requirement.status = Status::Ignored;
            }
        }
        for (_, status) in method.branches.iter_mut().filter(|(turn, _)| leads_to_failure(*turn)) {
            *status = Status::Ignored;
        }
        for part in method.blocks.iter_mut().chain(&mut method.plain_edges) {
            if fails_at(part.method.into(), part.offset) {
                part.status = Status::Ignored;
            }
        }
        for number in failing.get(&index).iter().flat_map(|code| &code.lines) {
            if let Some(line) = method.lines.get_mut(number) {
                line.status = Status::Ignored;
            }
        }
    }
    let messages: Vec<_> = failing.values().flat_map(|code| &code.messages).collect();
    let members = class.file.methods.iter().enumerate();
    let members = members.filter(|(_, member)| messages.contains(&&reference_to(&class.file, member)));
    let mut functions = members.map(|(index, _)| index).collect();
    add_lambdas(&class.file, &mut functions);
    functions
}
