//! AspectJ parts a constructor after its `this(...)` or `super(...)`. The source shows one constructor.

use ducat_data::Depth;

use super::model::ClassItems;
use crate::{Class, aspects};

/// A first part that has only lines gives them to the second. One with pairs or branches stays by itself.
pub(super) fn fold(items: &mut ClassItems, class: &Class) {
    if class.weaving.is_empty() {
        return;
    }
    let methods = &mut items.methods;
    for position in (0..methods.len()).rev() {
        let prologue = &methods[position];
        let has_only_lines = prologue.pairs.is_empty() && prologue.branches.is_empty();
        if !has_only_lines || prologue.depth != Depth::Pairs {
            continue;
        }
        let rest = aspects::after_prologue(class, prologue.index)
            .and_then(|rest| methods.iter().position(|method| method.index == rest));
        let Some(rest) = rest else { continue };
        let prologue = methods.remove(position);
        let rest = &mut methods[rest - usize::from(rest > position)];
        rest.line = prologue.line;
        for line in prologue.lines {
            match rest.lines.binary_search_by_key(&line.number, |known| known.number) {
                Ok(known) => rest.lines[known].proofs.extend(line.proofs),
                Err(place) => rest.lines.insert(place, line),
            }
        }
    }
}
