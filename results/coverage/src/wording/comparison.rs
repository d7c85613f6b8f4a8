//! Sentences about what has changed since a baseline.

use ducat_text::plural;

use crate::baseline::{Closure, Comparison};
use crate::{Count, Report};

/// As in "2 new gaps, with 5 missed pairs".
pub fn new_gaps(report: &Report, comparison: &Comparison) -> String {
    let gaps = comparison.new.len();
    match comparison.new_requirements() {
        _ if gaps == 0 => "no new gap".into(),
        missed if missed <= gaps => plural(gaps, "new gap"),
        missed => format!("{}, with {missed} missed {}s", plural(gaps, "new gap"), report.rules().noun),
    }
}

/// As in "The baseline has 9 missed pairs: 6 still missed, 2 covered, 1 gone".
pub fn old_gaps(report: &Report, comparison: &Comparison) -> String {
    let noun = format!("missed {}", report.rules().noun);
    let closed = [Closure::Covered, Closure::LeftOut, Closure::Gone].map(|closure| {
        (comparison.closed.iter().filter(|gap| gap.closure == closure).count(), closure.name())
    });
    let counts =
        [(comparison.unchanged, "still missed")].into_iter().chain(closed).filter(|&(count, _)| count > 0);
    let counts = Vec::from_iter(counts.map(|(count, fate)| format!("{count} {fate}")));
    match comparison.unchanged + comparison.closed.len() {
        0 => format!("The baseline has no {noun}"),
        all => format!("The baseline has {}: {}", plural(all, &noun), counts.join(", ")),
    }
}

/// How a total has changed, in percentage points, as in "+1.25". A change never rounds to nothing.
pub fn change([before, after]: [Count; 2]) -> String {
    if before.total == 0 || after.total == 0 {
        return "-".into();
    }
    let difference = i128::from(after.covered * before.total) - i128::from(before.covered * after.total);
    let points = 100.0 * difference.abs() as f64 / (before.total as f64 * after.total as f64);
    match difference.signum() {
        0 => "0".into(),
        sign => format!("{:+.2}", points.max(0.01) * sign as f64),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_in_points_and_keeps_its_sign_however_small() {
        let of = |counts: [(u64, u64); 2]| change(counts.map(|(covered, total)| Count { covered, total }));
        assert_eq!(of([(1, 2), (3, 4)]), "+25.00");
        assert_eq!(of([(1, 2), (2, 4)]), "0");
        assert_eq!(of([(1_000_000, 1_000_000), (999_999, 1_000_000)]), "-0.01");
        assert_eq!(of([(0, 0), (1, 2)]), "-");
    }
}
