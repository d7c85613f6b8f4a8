//! Generated tests in the middle of an expression. To the reader of the source they do not end a block.

use ducat_classfile::Label;

use super::Idioms;
use crate::Method;

/// Forgets each detour that other code jumps into, since what follows it need not follow what precedes it.
pub(super) fn drop_shared(method: &Method, idioms: &mut Idioms) {
    if idioms.detours.is_empty() {
        return;
    }
    let instructions = method.instructions().iter().enumerate();
    let jumps = instructions.flat_map(|(from, instruction)| instruction.targets().map(move |to| (to, from)));
    let handlers = method.code.handlers.iter().map(|handler| (handler.target, Label::MAX));
    let mut arrivals: Vec<_> = jumps.filter(|&(to, _)| !idioms.resumes_at(to)).chain(handlers).collect();
    arrivals.sort_unstable();
    idioms.detours.retain(|&end, &mut start| {
        let later = &arrivals[arrivals.partition_point(|&(to, _)| to <= start)..];
        later.iter().take_while(|&&(to, _)| to <= end).all(|(_, from)| (start..end).contains(from))
    });
}
