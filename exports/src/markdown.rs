//! A comment for a pull request. Names stand only in code spans, where nothing is markup or a mention.

use std::cmp::Reverse;
use std::io::{self, Write};

use ducat_report::text::{Layout, Phrases, plural, printable, signature};
use ducat_report::{ClassReport, Criterion, MethodReport, Report, Status};

use crate::Checkout;

/// GitHub refuses a comment of more than 65,536 characters.
const MAX_BYTES: usize = 60_000;
const MAX_SPAN_LETTERS: usize = 300;
const SHOWN_METHODS: usize = 10;
const SHOWN_ITEMS: usize = 5;
/// With `--all`. One huge method must not use up the comment.
const MOST_ITEMS: usize = 100;
const HEADLINE: [Criterion; 4] = [Criterion::AllDefs, Criterion::AllUses, Criterion::Branch, Criterion::Line];
const GAPS: [(Criterion, &str); 3] =
    [(Criterion::AllUses, "pair"), (Criterion::Branch, "branch"), (Criterion::Line, "line")];

pub struct Comment<'c> {
    pub layout: Layout,
    /// The revision, if the report is narrowed to what changed since.
    pub since: Option<&'c str>,
    pub checkout: Checkout<'c>,
}

impl Comment<'_> {
    pub fn write(&self, report: &Report, out: &mut impl Write) -> io::Result<()> {
        let gaps = |method: &MethodReport| GAPS.map(|(criterion, _)| method.totals[criterion].missed());
        let mut methods: Vec<_> = report.methods().filter(|(_, method)| gaps(method) != [0; 3]).collect();
        methods.sort_by_key(|(_, it)| Reverse((it.totals[self.layout.criterion].missed(), gaps(it))));
        let mut text = self.summary(report, methods.len());
        let mut unlisted = methods.len();
        for (class, method) in methods.iter().take(self.limit(SHOWN_METHODS, usize::MAX)) {
            let section = self.section(class, method);
            if text.len() + section.len() > MAX_BYTES {
                break;
            }
            text += &section;
            unlisted -= 1;
        }
        if unlisted > 0 {
            text += &format!(
                "\n{} with gaps. `ducat report --all` lists them.\n",
                plural(unlisted, "more method")
            );
        }
        out.write_all(text.as_bytes())
    }

    fn limit(&self, usual: usize, for_everything: usize) -> usize {
        if self.layout.everything { for_everything } else { usual }
    }

    fn summary(&self, report: &Report, methods_with_gaps: usize) -> String {
        let mut text = match self.since {
            Some(revision) => format!("### Coverage of the code changed since {}\n\n", code(revision)),
            None => "### Coverage\n\n".to_owned(),
        };
        if HEADLINE.iter().all(|&criterion| report.totals[criterion].total == 0) {
            text +=
                if self.since.is_some() { "No measured code changed.\n" } else { "No code is measured.\n" };
        } else {
            text += &self.table(report);
            text += &match methods_with_gaps {
                0 => "\nNothing is missed.\n".to_owned(),
                count => format!("\nMissed in {}: {}.\n", plural(count, "method"), missed(&report.totals)),
            };
        }
        for warning in report.warnings.iter().take(SHOWN_ITEMS) {
            text += &format!("\n> **Warning:** {}\n", code(warning));
        }
        text
    }

    fn table(&self, report: &Report) -> String {
        let chosen = Some(self.layout.criterion).filter(|criterion| !HEADLINE.contains(criterion));
        let columns: Vec<_> = HEADLINE.into_iter().chain(chosen).collect();
        let row = |cell: &dyn Fn(Criterion) -> String| {
            format!("| {} |\n", columns.iter().map(|&it| cell(it)).collect::<Vec<_>>().join(" | "))
        };
        [row(&|it| it.name().into()), row(&|_| "--:".into()), row(&|it| report.totals[it].to_string())]
            .concat()
    }

    fn section(&self, class: &ClassReport, method: &MethodReport) -> String {
        let line = if method.line == 0 { String::new() } else { format!(":{}", method.line) };
        let place = code(&(self.checkout.source_of(class) + &line));
        let heading = format!("\n**{}** in {place}", code(&signature(class, method)));
        if [Criterion::AllNodes, Criterion::Line].iter().all(|&it| method.totals[it].covered == 0) {
            let what = if self.since.is_some() { ": its changed code never ran" } else { " never ran" };
            return format!("{heading}{what} ({}).\n", missed(&method.totals));
        }
        let phrases = Phrases::new(class, method);
        let pairs = method.pairs.iter().filter(|pair| pair.status == Status::Missed).map(|pair| {
            let variable = &class.definitions[pair.definition].variable;
            let phrase = phrases.pair(pair, "never read");
            phrase.strip_prefix(variable).map_or_else(|| code(&phrase), |rest| code(variable) + rest)
        });
        let branches = method.branches.iter().filter(|(_, status)| *status == Status::Missed);
        let branches = branches.map(|&(turn, _)| match turn.decision.line {
            0 => format!("Branch never taken at offset {}: {}", turn.decision.offset, phrases.turn(turn)),
            line => format!("Branch never taken at {line}: {}", phrases.turn(turn)),
        });
        let limit = self.limit(SHOWN_ITEMS, MOST_ITEMS);
        let lines = Some(missed_lines(method, limit)).filter(|ranges| !ranges.is_empty());
        let lines = lines.map(|ranges| format!("Lines that never ran: {}", ranges.join(", ")));
        let items = shortened(pairs, limit).into_iter().chain(shortened(branches, limit)).chain(lines);
        items.fold(heading + "\n\n", |text, item| text + "- " + &item + "\n")
    }
}

/// As in "3 pairs, 1 line".
fn missed(totals: &ducat_report::Totals) -> String {
    let counts = GAPS.map(|(criterion, noun)| (totals[criterion].missed() as usize, noun));
    let phrases = counts.into_iter().filter(|&(count, _)| count > 0).map(|(count, noun)| match noun {
        "branch" if count > 1 => format!("{count} branches"),
        _ => plural(count, noun),
    });
    phrases.collect::<Vec<_>>().join(", ")
}

fn missed_lines(method: &MethodReport, limit: usize) -> Vec<String> {
    let lines: Vec<_> = method.lines.iter().map(|(&number, line)| (number, line.status)).collect();
    let runs = lines.chunk_by(|one, other| one.1 == other.1).filter(|run| run[0].1 == Status::Missed);
    let ranges = runs.map(|run| match (run[0].0, run[run.len() - 1].0) {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first} to {last}"),
    });
    shortened(ranges, limit)
}

fn shortened(mut items: impl Iterator<Item = String>, limit: usize) -> Vec<String> {
    let mut shown: Vec<_> = items.by_ref().take(limit).collect();
    shown.extend(Some(items.count()).filter(|&rest| rest > 0).map(|rest| format!("and {rest} more")));
    shown
}

/// A code span. Its fence is longer than any run of backticks inside.
fn code(text: &str) -> String {
    let mut text = printable(text);
    if let Some((end, _)) = text.char_indices().nth(MAX_SPAN_LETTERS) {
        text.replace_range(end.., "…");
    }
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}
