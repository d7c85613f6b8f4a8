//! Context scope for a terminal: tuples by field and creation site, and what outside code may influence.

use std::cmp::Reverse;
use std::io::{self, Write};

use ducat_program::contexts::{Feedback, Influence};
use ducat_text::{plural, printable};
use rustc_hash::FxHashMap;

use super::Palette;
use super::table::Table;
use crate::contexts::{ContextReport, Group, PairOfLines, TupleReport};
use crate::{Criterion, Report, Status};

/// Without `--all`: groups, the pairs of each, and the missed tuples of each pair.
const SHOWN: [usize; 3] = [10, 3, 1];
const SHOWN_FIELDS: usize = 20;
const VERBS: [&str; 3] = ["created", "written", "read"];

fn more(table: &mut Table, indent: &str, count: usize, shown: usize, noun: &str) {
    if count > shown {
        table.text(format!("{indent}and {}", plural(count - shown, &format!("more {noun}"))));
    }
}

/// What a reader should make of it, to follow the name of a field.
pub fn influence(influence: Influence) -> &'static str {
    match influence {
        Influence::Created => "may be read from an object that was created outside the component",
        Influence::Stored => "may have been stored outside the component",
        Influence::Changed => "may hold an object that code outside the component can change",
    }
}

pub(super) fn coverage(report: &Report, contexts: &ContextReport, everything: bool) -> Table {
    let mut table = Table::new(vec![Criterion::AllUses]);
    let mut fields: Vec<_> = contexts.tuples.chunk_by(|one, other| one.field == other.field).collect();
    let mut groups: Vec<_> = Group::all(&contexts.tuples).collect();
    if !everything {
        fields.sort_by_cached_key(|tuples| Reverse(TupleReport::count(tuples).missed()));
        groups.retain(|group| TupleReport::count(group.0).missed() > 0);
        groups.sort_by_cached_key(|group| Reverse(group.partly_tested()));
    }
    let [most_fields, most_groups] =
        [SHOWN_FIELDS, SHOWN[0]].map(|most| if everything { usize::MAX } else { most });
    table.heading(if everything { "Field" } else { "Field, most gaps first" });
    for tuples in fields.iter().take(most_fields) {
        table.row(contexts.field_name(tuples[0].field), TupleReport::totals(tuples));
    }
    more(&mut table, "", fields.len(), most_fields, "field");
    for &group in groups.iter().take(most_groups) {
        add_group(&mut table, contexts, group, everything, &|_| None);
    }
    if !everything && !groups.is_empty() {
        table.blank();
        table.text(format!(
            "{} with gaps in all. Add --all, or a class name, to see every tuple.",
            plural(groups.len(), "group")
        ));
    }
    let remarks = remarks(contexts, everything);
    (!remarks.is_empty()).then(|| table.blank());
    for line in remarks {
        table.text(line);
    }
    table.blank();
    table.heading("");
    table.row(format!("Total, at cdu-{}", contexts.analysis.level.number()), report.totals);
    table
}

/// Gives the code on a line, if its source is at hand.
pub type CodeAt<'c> = &'c dyn Fn(ducat_program::contexts::Site) -> Option<String>;

/// Some of a report's tuples, in its order and in full.
pub fn write_explained(
    contexts: &ContextReport,
    tuples: &[TupleReport],
    code_at: CodeAt,
    palette: Palette,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut table = Table::new(vec![Criterion::AllUses]);
    for group in Group::all(tuples) {
        add_group(&mut table, contexts, group, true, code_at);
    }
    tuples
        .is_empty()
        .then(|| table.text("No tuple is created, written or read there, or by a call there.".into()));
    table.write(palette, out)
}

fn add_group(table: &mut Table, contexts: &ContextReport, group: Group, everything: bool, code_at: CodeAt) {
    table.blank();
    table.row(group.title(contexts), TupleReport::totals(group.0));
    let mut pairs = group.pairs();
    pairs.retain(|pair| everything || TupleReport::count(pair.0).missed() > 0);
    let most = if everything { usize::MAX } else { SHOWN[1] };
    for &pair in pairs.iter().take(most) {
        add_pair(table, contexts, pair, everything, code_at);
    }
    more(table, "  ", pairs.len(), most, "pair");
}

fn add_pair(
    table: &mut Table,
    contexts: &ContextReport,
    pair: PairOfLines,
    everything: bool,
    code_at: CodeAt,
) {
    let TupleReport { definition, read, .. } = pair.0[0];
    let [written, reader] = [definition, read].map(|site| contexts.site_name(site));
    table.text(format!(
        "  {}  written at {written}, read at {reader}: {}",
        contexts.place(read),
        pair.verdict(contexts)
    ));
    for (site, code) in [definition, read].into_iter().filter_map(|site| Some((site, code_at(site)?))) {
        table.text(format!("    {:>7} | {code}", site.line));
    }
    let mut tuples: Vec<_> = pair.0.iter().filter(|it| everything || it.status == Status::Missed).collect();
    tuples.sort_by_key(|tuple| tuple.status != Status::Missed);
    let most = if everything { usize::MAX } else { SHOWN[2] };
    for tuple in tuples.iter().take(most) {
        let leads = [tuple.status.name(), "", ""];
        for (at, (verb, chain)) in VERBS.into_iter().zip(tuple.chains).enumerate() {
            let notes = if at == 0 { notes(contexts, tuple) } else { String::new() };
            table.text(format!("    {:7}  {verb:7} {}{notes}", leads[at], contexts.chain_name(chain)));
        }
    }
    more(table, "    ", tuples.len(), most, "missed tuple");
}

fn notes(contexts: &ContextReport, tuple: &TupleReport) -> String {
    let lowered =
        (tuple.level < contexts.analysis.level).then(|| format!("  (cdu-{})", tuple.level.number()));
    lowered.unwrap_or_default() + if tuple.predicted { "" } else { "  (not predicted)" }
}

fn remarks(contexts: &ContextReport, everything: bool) -> Vec<String> {
    let feedback = &contexts.analysis.feedback;
    let mut lines = Vec::new();
    if everything {
        for loads in
            feedback.chunk_by(|one, other| (one.field, one.influence) == (other.field, other.influence))
        {
            let sites = Vec::from_iter(loads.iter().map(|it| contexts.site_name(it.site))).join(", ");
            let Feedback { field, influence: kind, .. } = loads[0];
            lines.push(format!("{} {}, at {sites}", contexts.field_name(field), influence(kind)));
        }
        lines.extend(
            contexts
                .lowered
                .iter()
                .map(|(root, level)| format!("Stepped down to cdu-{}: {root}", level.number())),
        );
    } else if !feedback.is_empty() {
        lines.push(format!(
            "Feedback on what outside code may influence: {}. Add --all to see it.",
            plural(feedback.len(), "note")
        ));
    }
    let count = |test: fn(&&TupleReport) -> bool| {
        Some(contexts.tuples.iter().filter(test).count()).filter(|&it| it > 0)
    };
    lines.extend(
        count(|it| !it.predicted)
            .map(|it| format!("Covered, although the analysis did not predict it: {}", plural(it, "tuple"))),
    );
    lines.extend(
        count(|it| !it.status.counts())
            .map(|it| format!("Ignored, and outside the totals: {}", plural(it, "tuple"))),
    );
    lines
}

/// Every requirement, for classes that have not been run.
pub(super) fn write_tuples(contexts: &ContextReport, out: &mut impl Write) -> io::Result<()> {
    // Millions of tuples share far fewer chains.
    let mut names = FxHashMap::default();
    for group in Group::all(&contexts.tuples) {
        writeln!(out, "{}", printable(&group.title(contexts)))?;
        for tuple in group.0 {
            for (lead, chain) in ["  created ", "; written ", "; read "].into_iter().zip(tuple.chains) {
                let name = names.entry(chain).or_insert_with(|| printable(&contexts.chain_name(chain)));
                [lead, name].iter().try_for_each(|text| out.write_all(text.as_bytes()))?;
            }
            writeln!(
                out,
                "{}{}",
                notes(contexts, tuple),
                if tuple.status.counts() { "" } else { "  (ignored)" }
            )?;
        }
    }
    remarks(contexts, true).iter().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
    let fields = contexts.tuples.chunk_by(|one, other| one.field == other.field).count();
    let tuples = plural(TupleReport::count(&contexts.tuples).total as usize, "tuple");
    writeln!(out, "{tuples} of {}, at cdu-{}", plural(fields, "field"), contexts.analysis.level.number())
}
