//! Learns which calls hang, exit or fill the heap, and keeps the search from them. Each halt costs a new JVM.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::expression::{Expression, cost_of};
use crate::types::OperationId;

/// The cost of some 50 plain calls.
const MAX_COST: usize = 800;

/// As a size, a larger number takes time and memory.
const LARGE_NUMBER: i64 = 100_000;

/// How often an operation may stop the JVM before it is left out.
const MAX_HALTS: usize = 3;

#[derive(Default)]
pub struct Risks {
    /// Whether large numbers have made the search slow, so that no call gets one.
    pub avoids_large_numbers: bool,
    /// The operations that are left out, in the order in which that was decided.
    pub given_up: Vec<OperationId>,
    halt_counts: FxHashMap<OperationId, usize>,
    /// The operations that have halted on a suspicious argument, and get no more of those.
    sensitive: FxHashSet<OperationId>,
}

impl Risks {
    /// It allows no large numbers.
    pub fn cautious() -> Self {
        Self { avoids_large_numbers: true, ..Self::default() }
    }

    /// A suspicious argument takes the blame before the operation does.
    pub fn note_halt(&mut self, step: &Expression) {
        let Some(operation) = step.operation() else { return };
        if has_large_number(step) || passes_own_receiver(step) {
            self.sensitive.insert(operation);
            return;
        }
        let count = self.halt_counts.entry(operation).or_default();
        *count += 1;
        if *count == MAX_HALTS {
            self.given_up.push(operation);
        }
    }

    pub fn allows(&self, program: &[Expression]) -> bool {
        cost_of(program) <= MAX_COST
            && program.iter().filter(|step| passes_own_receiver(step)).count() < 2
            && !program.iter().any(|step| self.is_risky(step))
    }

    fn is_risky(&self, step: &Expression) -> bool {
        let Some(operation) = step.operation() else { return false };
        let is_sensitive = self.sensitive.contains(&operation);
        self.given_up.contains(&operation)
            || is_sensitive && passes_own_receiver(step)
            || (is_sensitive || self.avoids_large_numbers) && has_large_number(step)
    }
}

fn has_large_number(value: &Expression) -> bool {
    match *value {
        Expression::Number(primitive, bits) => !primitive.is_real() && bits as i64 > LARGE_NUMBER,
        _ => value.parts().iter().any(has_large_number),
    }
}

/// A collection that is added to itself doubles, or never ends.
fn passes_own_receiver(step: &Expression) -> bool {
    matches!(step.parts(), [receiver @ Expression::Result(_), rest @ ..] if rest.contains(receiver))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::program;

    #[test]
    fn a_halt_is_blamed_on_a_suspicious_argument_or_else_on_the_third_time() {
        for (halted, tried, is_allowed) in [
            ("", "a b00", true),
            ("", "a b00 c00", false),
            ("b00", "a b00", false),
            ("b00 b00 b00", "a b0", true),
            ("b0 b0", "a b0", true),
            ("b0 b0 b0", "a b0", false),
        ] {
            let mut risks = Risks::default();
            for step in program(halted) {
                risks.note_halt(&step);
            }
            assert_eq!(risks.allows(&program(tried)), is_allowed, "{tried} after {halted}");
        }
    }
}
