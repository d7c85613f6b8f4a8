//! Tells whether the callers of a [fed](super::test_calls) method are likely to ever lead to one of its branches.
//!
//! Such a method often provides for types, kinds and structures that the project's own code never makes. It is
//! different with what the project only hands on: the settings, the annotations and the texts of its users.

use ducat_classfile::opcode::{LDC, LDC_W};
use ducat_classfile::{Constant, Label, access};
use rustc_hash::FxHashSet;

use super::branch::Untaken;
use super::consequence::Consequence;
use super::inputs::Inputs;
use super::signal::Doubt;
use super::topic::Topic;

/// So many lines that never ran show that the author has met the case.
const LEAST_LINES: usize = 3;

impl Untaken<'_, '_> {
    /// `inputs` decide the branch, and `lines` lie behind it.
    pub fn doubt_of_feeding(
        &self,
        topic: Topic,
        consequence: Consequence,
        inputs: Inputs,
        lines: usize,
    ) -> Option<Doubt> {
        let callers = self.methods.callers;
        if !callers.is_fed(self.id) || topic == Topic::Setting {
            return None;
        }
        if topic == Topic::Flag && callers.is_entry(self.id) && !callers.is_named_in_run(self.id) {
            return Some(Doubt::Library);
        }
        let has_evidence = lines >= LEAST_LINES
            || (topic == Topic::Case && self.names_text())
            || (topic == Topic::NotFound && self.asks_library())
            || self.is_allowed(consequence)
            || self.asks_users_choice()
            || (consequence != Consequence::Nothing && self.methods.is_up_to_tests(self.id, inputs));
        (!has_evidence).then_some(Doubt::Fed)
    }

    /// Whether it compares with a character, a number or a string.
    fn names_text(&self) -> bool {
        let method = &self.influence.flow.method;
        let is_text = |at: Label| {
            let instruction = &method.instructions()[at];
            let constant = instruction.constant_index().filter(|_| matches!(instruction.opcode, LDC | LDC_W));
            instruction.small_int().is_some()
                || constant
                    .is_some_and(|index| matches!(method.class.file.pool.get(index), Constant::String(_)))
        };
        self.influence.asked_at(self.from).into_iter().any(is_text)
    }

    /// Whether it rests on an element of one of the project's annotations, or on a set of options.
    fn asks_users_choice(&self) -> bool {
        let classes = &self.methods.callers.dispatch.classes;
        let mut seen = FxHashSet::default();
        let mut unvisited = vec![self.from];
        while let Some(at) = unvisited.pop() {
            let owner = self.influence.flow.method.member_at(at).map(|member| member.owner);
            match owner.and_then(|owner| classes.get(owner)) {
                Some(class) if class.is(access::ANNOTATION) => return true,
                Some(_) => {}
                None if owner.is_some_and(|owner| owner == b"java/util/EnumSet") => return true,
                None => {
                    unvisited.extend(self.influence.feeders(at).iter().filter(|&&feeder| seen.insert(feeder)))
                }
            }
        }
        false
    }
}
