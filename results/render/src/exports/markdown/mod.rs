//! A comment for a pull request. Names stand only in code spans, where nothing is markup or a mention.

mod baseline;
mod gaps;
mod span;

use std::cmp::Reverse;
use std::io::{self, Write};

use ducat_coverage::wording::{generated, signature};
use ducat_coverage::{ClassReport, Criterion, MethodReport, Report, Totals};
use ducat_data::ExecutionData;
use ducat_text::plural;
use rustc_hash::FxHashMap;

use crate::exports::Checkout;
use crate::text::Layout;
pub(crate) use span::code;

/// GitHub refuses a comment of more than 65,536 characters.
const MAX_BYTES: usize = 60_000;
const SHOWN_METHODS: usize = 10;
const SHOWN_WARNINGS: usize = 5;
const SHOWN_ITEMS: usize = 5;
/// With `--all`. One huge method must not use up the comment.
const MOST_ITEMS: usize = 50;

pub struct Comment<'c> {
    pub report: &'c Report,
    /// What the report was made from.
    pub data: &'c ExecutionData,
    pub layout: Layout,
    pub checkout: Checkout<'c>,
}

impl Comment<'_> {
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let mut text = String::new();
        if let Some(comparison) = &self.report.comparison {
            text = self.changes(comparison);
            // The old gaps of the whole project would bury the new ones.
            if self.report.diff.is_none() {
                return write!(out, "{text}{}", self.warnings());
            }
            text += "\n";
        }
        let missed =
            |method: &MethodReport| self.listed().map(|(criterion, _)| method.totals[criterion].missed());
        let ranking = |method: &MethodReport| method.totals[self.layout.criterion].missed();
        let mut methods: Vec<_> = self
            .report
            .methods()
            .filter(|(_, method)| missed(method) != [0; 3] || ranking(method) > 0)
            .collect();
        let mut ranks = FxHashMap::default();
        for (rank, gap) in self.report.ranked_gaps(self.data).best().iter().enumerate() {
            ranks.entry((gap.class.id, gap.method.index)).or_insert(Reverse(rank));
        }
        methods.sort_by_cached_key(|(class, method)| {
            Reverse((ranks.get(&(class.id, method.index)).copied(), ranking(method), missed(method)))
        });
        text += &self.summary(methods.len());
        let mut unlisted = methods.len();
        for (class, method) in methods.iter().take(self.layout.limit(SHOWN_METHODS)) {
            let section = self.section(class, method);
            if text.len() + section.len() > MAX_BYTES {
                break;
            }
            text += &section;
            unlisted -= 1;
        }
        if unlisted > 0 {
            let count = plural(unlisted, "more method");
            text += &format!("\n{count} with gaps. `ducat report --all` lists them.\n");
        }
        out.write_all(text.as_bytes())
    }

    /// The criteria whose gaps the comment lists, each with its noun.
    fn listed(&self) -> [(Criterion, &'static str); 3] {
        let rules = self.report.rules();
        [(rules.criterion, rules.noun), (Criterion::Branch, "branch"), (Criterion::Line, "line")]
    }

    fn summary(&self, methods_with_gaps: usize) -> String {
        let report = self.report;
        let (title, if_empty) = match &report.diff {
            Some(diff) => (
                format!("Coverage of the code changed since {}", code(&diff.revision)),
                "No measured code changed.",
            ),
            None => ("Coverage".to_owned(), "No code is measured."),
        };
        let figures = match methods_with_gaps {
            _ if report.totals.is_empty() => if_empty.to_owned(),
            0 => format!("{}\nNothing is missed.", self.table()),
            count => {
                format!(
                    "{}\nGaps in {}{}.",
                    self.table(),
                    plural(count, "method"),
                    self.missed(&report.totals)
                )
            }
        };
        let generated = match generated(report) {
            Some(sentence) if report.diff.is_none() => format!(" {sentence}."),
            _ => String::new(),
        };
        format!("### {title}\n\n{figures}{generated}\n{}", self.warnings())
    }

    fn warnings(&self) -> String {
        let warnings = self.report.warnings.iter().take(SHOWN_WARNINGS);
        warnings.map(|warning| format!("\n> **Warning:** {}\n", code(warning))).collect()
    }

    fn table(&self) -> String {
        let row = |cell: &dyn Fn(Criterion) -> String| {
            format!("| {} |\n", self.layout.columns().into_iter().map(cell).collect::<Vec<_>>().join(" | "))
        };
        [
            row(&|criterion| criterion.name().into()),
            row(&|_| "--:".into()),
            row(&|criterion| self.report.totals[criterion].to_string()),
        ]
        .concat()
    }

    fn section(&self, class: &ClassReport, method: &MethodReport) -> String {
        let line = if method.line == 0 { String::new() } else { format!(":{}", method.line) };
        let place = code(&(self.checkout.source_of(class) + &line));
        let heading = format!("\n**{}** in {place}", code(&signature(class, method)));
        let blocks = method.totals[Criterion::AllNodes];
        if blocks.total > 0 && blocks.covered == 0 && method.totals[Criterion::Line].covered == 0 {
            let what = if self.report.diff.is_some() { ": its changed code" } else { "" };
            return format!("{heading}{what} never ran{}.\n", self.missed(&method.totals));
        }
        let limit = if self.layout.everything { MOST_ITEMS } else { SHOWN_ITEMS };
        let mut section = heading + "\n\n";
        for item in gaps::of(self.report, (class, method), limit) {
            section += &format!("- {item}\n");
        }
        section
    }

    /// What is missed, as in " (3 pairs, 1 line)". It is empty if the only gap is a lambda on a line that ran.
    fn missed(&self, totals: &Totals) -> String {
        let mut phrases = Vec::new();
        for (criterion, noun) in self.listed() {
            let count = totals[criterion].missed();
            if count > 0 {
                phrases.push(plural(count as usize, noun));
            }
        }
        if phrases.is_empty() { String::new() } else { format!(" ({})", phrases.join(", ")) }
    }
}
