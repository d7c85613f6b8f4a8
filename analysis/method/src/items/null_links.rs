//! Kotlin tests every link of `a?.b?.c` for `null`, even one whose type rules that out.

use ducat_classfile::MemberRef;

use super::model::{ClassItems, Route, Turn};
use crate::idioms::safe_call;
use crate::{Class, Language, Method};

impl ClassItems {
    /// Expects no test to make a call return `null` if `is_never_null` says that its method cannot.
    pub fn rule_out_nulls(&mut self, class: &Class, is_never_null: impl Fn(MemberRef) -> bool) {
        if class.language != Language::Kotlin {
            return;
        }
        for required in self.methods.iter_mut().filter(|method| !method.branches.is_empty()) {
            let Ok(method) = Method::decode(class, &class.file.methods[required.index]) else { continue };
            let is_impossible = |turn: &Turn| {
                let tested = method
                    .instruction_at(turn.decision.offset)
                    .and_then(|at| safe_call::tested_call(&method, at));
                tested.is_some_and(|(callee, on_null)| {
                    method.code.label_at(turn.target.offset.into()) == Some(on_null) && is_never_null(callee)
                })
            };
            let mut turns = Vec::new();
            for branch in required.branches.iter_mut().filter(|branch| is_impossible(&branch.turn)) {
                branch.route = Route::Unpredicted;
                turns.push(branch.turn);
            }
            for pair in
                required.pairs.iter_mut().filter(|pair| pair.turn.is_some_and(|turn| turns.contains(&turn)))
            {
                pair.route = Route::Unpredicted;
            }
        }
    }
}
