//! The part of a comment that says what has changed since a baseline.

use ducat_coverage::baseline::{ClosedGap, Comparison, Finding};
use ducat_coverage::wording::{change, new_gaps, old_gaps};

use super::{Comment, code};

const SHOWN_NEW: usize = 20;
const SHOWN_CLOSED: usize = 10;
/// For each list, so that the rest of the comment has room.
const MAX_BYTES: usize = 20_000;

impl Comment<'_> {
    pub(super) fn changes(&self, comparison: &Comparison) -> String {
        let mut text = format!("### Coverage against {}\n\n", code(&comparison.name));
        text += "| | Before | Now | Change |\n| :-- | --: | --: | --: |\n";
        for &(criterion, counts) in
            comparison.totals.iter().filter(|(counted, _)| self.layout.columns().contains(counted))
        {
            text +=
                &format!("| {} | {} | {} | {} |\n", criterion.name(), counts[0], counts[1], change(counts));
        }
        let verb = if comparison.new.len() > 1 { "are" } else { "is" };
        text += &format!("\n**There {verb} {}.**\n", new_gaps(self.report, comparison));
        let new = comparison.new.iter().map(|gap| {
            self.finding(&gap.lead) + &gap.lead.id.map_or(String::new(), |id| format!(", id `{id}`"))
        });
        text += &list(new, self.layout.limit(SHOWN_NEW));
        text += &format!("\n{}.\n", old_gaps(self.report, comparison));
        text + &list(comparison.closed.iter().map(|gap| self.closed(gap)), self.layout.limit(SHOWN_CLOSED))
    }

    fn finding(&self, finding: &Finding) -> String {
        let line = if finding.line == 0 { String::new() } else { format!(":{}", finding.line) };
        let place = code(&(self.checkout.path_of(finding.file.clone()) + &line));
        format!("{place}: {}", finding.message.quoted(code))
    }

    fn closed(&self, gap: &ClosedGap) -> String {
        let gone = || format!("{}: {}", code(&gap.place()), code(&gap.text));
        format!(
            "Closed, {}: {}",
            gap.closure.name(),
            gap.now.as_ref().map_or_else(gone, |now| self.finding(now))
        )
    }
}

fn list(items: impl ExactSizeIterator<Item = String>, limit: usize) -> String {
    let mut unlisted = items.len();
    let mut text = String::from(if unlisted > 0 { "\n" } else { "" });
    for item in items.take(limit) {
        if text.len() + item.len() > MAX_BYTES {
            break;
        }
        text += &format!("- {item}\n");
        unlisted -= 1;
    }
    if unlisted > 0 {
        text += &format!("- and {unlisted} more\n");
    }
    text
}
