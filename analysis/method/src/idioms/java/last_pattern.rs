//! A record pattern whose failure leaves no later case to match.
//!
//! The switch is exhaustive, so only a component that is `null` or of a new class can make such a pattern fail. The
//! switch then throws a `MatchException`.
//!
//! ```java
//! switch (item) {
//!     case Box(Letter _) -> 1;
//!     case Letter _ -> 2;
//!     case Box(Box _) -> 3;  // no other box is left
//! }
//! ```

use ducat_classfile::opcode::POP;
use ducat_classfile::{ClassName, Label};

use super::exhaustive_switch::generated_throw;
use super::pattern_switch::PatternSwitch;
use crate::Method;
use crate::idioms::cursor::{Cursor, destination};

/// Tells whether it is certain that no object of the first class is an instance of the second.
pub type IsDisjoint<'d> = &'d dyn Fn(&ClassName, &ClassName) -> bool;

/// The places from which a method's pattern switches can only throw.
pub(crate) struct DeadEnds(Vec<Label>);

impl DeadEnds {
    pub fn of(method: &Method, is_disjoint: IsDisjoint) -> Self {
        let mut dead_ends = Self(Vec::new());
        // A nested switch comes after the one that its default starts again.
        for switch in PatternSwitch::all(method) {
            let default = switch.table.default;
            if generated_throw(method, switch.at, default).is_none() && !dead_ends.0.contains(&default) {
                continue;
            }
            let labels = switch.labels(method);
            for retry in switch.retries() {
                if let Some((earlier, later)) = labels.split_at_checked(retry.label)
                    && let Some(&Some(failed)) = earlier.last()
                    && later.iter().all(|label| label.is_some_and(|label| is_disjoint(failed, label)))
                {
                    dead_ends.0.push(retry.code.start);
                }
            }
        }
        dead_ends
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_reached_from(&self, method: &Method, label: Label) -> bool {
        let mut code = Cursor::new(method, label);
        // ecj drops the component first.
        while code.op(POP).is_some() {}
        self.0.contains(&destination(method, code.at))
    }
}
