//! A comment for a pull request. Names stand only in code spans, where nothing is markup or a mention.

mod gaps;
mod span;

use std::cmp::Reverse;
use std::io::{self, Write};

use ducat_coverage::text::{Layout, generated, signature};
use ducat_coverage::{ClassReport, Criterion, MethodReport, PairReport, Report, Totals};
use ducat_text::plural;

use crate::exports::Checkout;
use span::code;

/// GitHub refuses a comment of more than 65,536 characters.
const MAX_BYTES: usize = 60_000;
const SHOWN_METHODS: usize = 10;
const SHOWN_WARNINGS: usize = 5;
const SHOWN_ITEMS: usize = 5;
/// With `--all`. One huge method must not use up the comment.
const MOST_ITEMS: usize = 50;
const GAPS: [(Criterion, &str); 3] =
    [(Criterion::AllUses, "pair"), (Criterion::Branch, "branch"), (Criterion::Line, "line")];

pub struct Comment<'c> {
    pub report: &'c Report,
    pub layout: Layout,
    pub checkout: Checkout<'c>,
}

impl Comment<'_> {
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let gaps = |method: &MethodReport| GAPS.map(|(criterion, _)| method.totals[criterion].missed());
        let mut methods: Vec<_> = self
            .report
            .methods()
            .filter(|(_, it)| gaps(it) != [0; 3] || it.totals[self.layout.criterion].missed() > 0)
            .collect();
        let is_subtle = |method: &MethodReport| method.pairs.iter().any(PairReport::is_beyond_branches);
        methods.sort_by_cached_key(|(_, it)| {
            Reverse((is_subtle(it), it.totals[self.layout.criterion].missed(), gaps(it)))
        });
        let mut text = self.summary(methods.len());
        let mut unlisted = methods.len();
        for (class, method) in
            methods.iter().take(if self.layout.everything { usize::MAX } else { SHOWN_METHODS })
        {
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
                format!("{}\nGaps in {}{}.", self.table(), plural(count, "method"), missed(&report.totals))
            }
        };
        let warnings = report.warnings.iter().take(SHOWN_WARNINGS);
        let warnings: String = warnings.map(|it| format!("\n> **Warning:** {}\n", code(it))).collect();
        let generated = generated(report).filter(|_| report.diff.is_none());
        let generated = generated.map_or(String::new(), |sentence| format!(" {sentence}."));
        format!("### {title}\n\n{figures}{generated}\n{warnings}")
    }

    fn table(&self) -> String {
        let row = |cell: &dyn Fn(Criterion) -> String| {
            format!("| {} |\n", self.layout.columns().into_iter().map(cell).collect::<Vec<_>>().join(" | "))
        };
        [row(&|it| it.name().into()), row(&|_| "--:".into()), row(&|it| self.report.totals[it].to_string())]
            .concat()
    }

    fn section(&self, class: &ClassReport, method: &MethodReport) -> String {
        let line = if method.line == 0 { String::new() } else { format!(":{}", method.line) };
        let place = code(&(self.checkout.source_of(class) + &line));
        let heading = format!("\n**{}** in {place}", code(&signature(class, method)));
        let is_whole = self.report.diff.is_none();
        let [blocks, lines] = [Criterion::AllNodes, Criterion::Line].map(|it| method.totals[it]);
        if blocks.total > 0 && blocks.covered + lines.covered == 0 {
            let what = if is_whole { "" } else { ": its changed code" };
            return format!("{heading}{what} never ran{}.\n", missed(&method.totals));
        }
        let items =
            gaps::of(class, method, is_whole, if self.layout.everything { MOST_ITEMS } else { SHOWN_ITEMS });
        items.iter().fold(heading + "\n\n", |text, item| text + "- " + item + "\n")
    }
}

/// As in " (3 pairs, 1 line)". It is empty if the only gap is a lambda on a line that ran.
fn missed(totals: &Totals) -> String {
    let counts = GAPS.iter().map(|&(criterion, noun)| (totals[criterion].missed() as usize, noun));
    let phrases: Vec<_> =
        counts.filter(|&(count, _)| count > 0).map(|(count, noun)| plural(count, noun)).collect();
    if phrases.is_empty() { String::new() } else { format!(" ({})", phrases.join(", ")) }
}
