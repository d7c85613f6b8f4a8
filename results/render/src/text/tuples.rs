//! Context scope by field: its tuples by creation site, and what outside code may influence.

use std::cmp::Reverse;
use std::io::{self, Write};

use ducat_coverage::scopes::context::{ContextReport, CreationGroup, LineGroup, LinePair, Tuple, influence};
use ducat_coverage::{Criterion, Report};
use ducat_program::contexts::MethodLine;
use ducat_text::{Palette, plural, printable};
use rustc_hash::FxHashMap;

use super::Layout;
use super::table::Table;

const SHOWN_FIELDS: usize = 20;
const SHOWN_GROUPS: usize = 10;
const SHOWN_PAIRS_OF_GROUP: usize = 3;
const SHOWN_TUPLES_OF_PAIR: usize = 1;

const EVERYTHING: Layout = Layout { everything: true, ranks_gaps: true, criterion: Criterion::AllUses };

/// Gives the code on a line, if its source is at hand.
type CodeAt<'c> = &'c dyn Fn(MethodLine) -> Option<String>;

struct TupleTable<'r> {
    table: Table,
    contexts: &'r ContextReport,
    layout: Layout,
    code_at: CodeAt<'r>,
}

pub(super) fn table(report: &Report, contexts: &ContextReport, layout: Layout) -> Table {
    let tuples = contexts.tuples(report);
    let mut fields: Vec<_> = Tuple::by_field(&tuples).collect();
    let mut groups: Vec<_> = CreationGroup::all(&tuples).collect();
    if !layout.everything {
        fields.sort_by_cached_key(|tuples| Reverse(Tuple::count(tuples).missed()));
        groups.retain(|group| group.count().missed() > 0);
        groups.sort_by_cached_key(|group| Reverse(group.partly_tested()));
    }
    let mut table = Table::new(vec![Criterion::AllUses]);
    table.heading(if layout.everything { "Field" } else { "Field, most gaps first" });
    let (shown, others) = layout.split(&fields, SHOWN_FIELDS);
    for tuples in shown {
        table.row(&contexts.field_name(tuples[0].lines.field), Tuple::totals(tuples));
    }
    table.more("", others.len(), "field");

    let mut listing = TupleTable { table, contexts, layout, code_at: &|_| None };
    for &group in groups.iter().take(layout.limit(SHOWN_GROUPS)) {
        listing.add_group(group);
    }
    let mut table = listing.table;
    if !layout.everything && !groups.is_empty() {
        let count = plural(groups.len(), "group");
        table.paragraph(vec![format!(
            "{count} with gaps in all. Add --all, or a class name, to see every tuple."
        )]);
    }
    table.paragraph(remarks(contexts, &tuples, layout));
    table.blank();
    table.heading("");
    table.row(&format!("Total, at cdu-{}", contexts.analysis.level.number()), report.totals);
    table
}

/// Some of a report's tuples, in its order and in full.
pub(crate) fn write_explained(
    contexts: &ContextReport,
    tuples: &[Tuple],
    code_at: CodeAt,
    palette: Palette,
    out: &mut impl Write,
) -> io::Result<()> {
    if tuples.is_empty() {
        return writeln!(out, "No tuple is created, written or read there, or by a call there.");
    }
    let mut listing =
        TupleTable { table: Table::new(vec![Criterion::AllUses]), contexts, layout: EVERYTHING, code_at };
    for group in CreationGroup::all(tuples) {
        listing.add_group(group);
    }
    listing.table.write(palette, out)
}

impl TupleTable<'_> {
    fn add_group(&mut self, group: CreationGroup) {
        self.table.blank();
        self.table.row(&group.title(self.contexts), Tuple::totals(group.tuples));
        let mut pairs = group.pairs();
        pairs.retain(|pair| self.layout.everything || pair.count().missed() > 0);
        let (shown, others) = self.layout.split(&pairs, SHOWN_PAIRS_OF_GROUP);
        for &pair in shown {
            self.add_pair(pair);
        }
        self.table.more("  ", others.len(), "pair");
    }

    fn add_pair(&mut self, pair: LineGroup) {
        let contexts = self.contexts;
        let LinePair { write, read, .. } = pair.lines();
        self.table.text(&format!(
            "  {}  written at {}, read at {}: {}",
            contexts.place(read),
            contexts.line_name(write),
            contexts.line_name(read),
            pair.verdict(contexts)
        ));
        for line in [write, read] {
            if let Some(code) = (self.code_at)(line) {
                self.table.text(&format!("    {:>7} | {code}", line.line));
            }
        }
        let mut tuples =
            if self.layout.everything { pair.tuples.to_vec() } else { pair.distinct_misses(contexts) };
        let examples = pair.examples(contexts);
        tuples
            .sort_by_key(|tuple| (!tuple.is_missed(), examples.iter().all(|example| example.id != tuple.id)));
        let (shown, _) = self.layout.split(&tuples, SHOWN_TUPLES_OF_PAIR);
        for tuple in shown {
            let [creation, write, read] = tuple.chains.map(|chain| contexts.chain_name(chain));
            self.table.text(&format!(
                "    {:7}  created {creation}{}",
                tuple.status.name(),
                notes(contexts, tuple)
            ));
            self.table.text(&format!("    {:7}  written {write}", ""));
            self.table.text(&format!("    {:7}  read    {read}", ""));
        }
        let missed = pair.tuples.iter().filter(|tuple| tuple.is_missed()).count();
        self.table.more("    ", missed.saturating_sub(shown.len()), "missed tuple");
    }
}

fn notes(contexts: &ContextReport, tuple: &Tuple) -> String {
    let mut notes = String::new();
    if tuple.level < contexts.analysis.level {
        notes += &format!("  (cdu-{})", tuple.level.number());
    }
    if !tuple.is_predicted() {
        notes += "  (not predicted)";
    }
    notes
}

fn remarks(contexts: &ContextReport, tuples: &[Tuple], layout: Layout) -> Vec<String> {
    let feedback = &contexts.analysis.feedback;
    let mut lines = Vec::new();
    if layout.everything {
        for reads in
            feedback.chunk_by(|one, other| (one.field, one.influence) == (other.field, other.influence))
        {
            let places: Vec<_> = reads.iter().map(|read| contexts.line_name(read.site)).collect();
            let field = contexts.field_name(reads[0].field);
            lines.push(format!("{field} {}, at {}", influence(reads[0].influence), places.join(", ")));
        }
        for (root, level) in &contexts.lowered {
            lines.push(format!("Stepped down to cdu-{}: {root}", level.number()));
        }
    } else if !feedback.is_empty() {
        let count = plural(feedback.len(), "note");
        lines.push(format!("Feedback on what outside code may influence: {count}. Add --all to see it."));
    }
    let unpredicted = tuples.iter().filter(|tuple| !tuple.is_predicted()).count();
    if unpredicted > 0 {
        lines.push(format!(
            "Covered, although the analysis did not predict it: {}",
            plural(unpredicted, "tuple")
        ));
    }
    let ignored = tuples.iter().filter(|tuple| !tuple.status.counts()).count();
    if ignored > 0 {
        lines.push(format!("Ignored, and outside the totals: {}", plural(ignored, "tuple")));
    }
    lines
}

/// Every tuple on a line of its own.
pub(super) fn write_listing(
    report: &Report,
    contexts: &ContextReport,
    out: &mut impl Write,
) -> io::Result<()> {
    let tuples = contexts.tuples(report);
    // Millions of tuples share far fewer chains.
    let mut names = FxHashMap::default();
    for group in CreationGroup::all(&tuples) {
        writeln!(out, "{}", printable(&group.title(contexts)))?;
        for tuple in group.tuples {
            for (verb, chain) in ["  created ", "; written ", "; read "].into_iter().zip(tuple.chains) {
                out.write_all(verb.as_bytes())?;
                out.write_all(
                    names.entry(chain).or_insert_with(|| printable(&contexts.chain_name(chain))).as_bytes(),
                )?;
            }
            let remark = if tuple.status.counts() { "" } else { "  (ignored)" };
            writeln!(out, "{}{remark}", notes(contexts, tuple))?;
        }
    }
    for line in remarks(contexts, &tuples, EVERYTHING) {
        writeln!(out, "{}", printable(&line))?;
    }
    writeln!(
        out,
        "{} of {}, at cdu-{}",
        plural(Tuple::count(&tuples).total as usize, "tuple"),
        plural(Tuple::by_field(&tuples).count(), "field"),
        contexts.analysis.level.number()
    )
}
