//! AspectJ parts a constructor after its `this(...)` or `super(...)`. The source shows one constructor.

use super::Requirements;
use crate::{Class, Depth, aspects};

/// A first part that has only lines gives them to the second. One with pairs or branches stays by itself.
pub(super) fn fold(requirements: &mut Requirements, class: &Class) {
    let methods = &mut requirements.methods;
    for position in (0..methods.len()).rev().filter(|_| !class.weaving.is_empty()) {
        let prologue = &methods[position];
        let has_only_lines = prologue.pairs.is_empty() && prologue.branches.is_empty();
        let rest = aspects::after_prologue(class, prologue.index)
            .filter(|_| has_only_lines && prologue.depth == Depth::Pairs)
            .and_then(|rest| methods.iter().position(|it| it.index == rest));
        let Some(rest) = rest else { continue };
        let prologue = methods.remove(position);
        let rest = &mut methods[rest - usize::from(rest > position)];
        rest.line = prologue.line;
        for line in prologue.lines {
            match rest.lines.binary_search_by_key(&line.number, |it| it.number) {
                Ok(known) => rest.lines[known].proofs.extend(line.proofs),
                Err(place) => rest.lines.insert(place, line),
            }
        }
    }
}
