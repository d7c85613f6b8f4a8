//! A state machine for a terminal.

use std::collections::BTreeMap;
use std::io::{self, Write};

use ducat_coverage::machine::{Bundle, INIT, Machine};
use ducat_text::{Palette, plural, printable};

const SHOWN_STATES: usize = 16;
const SHOWN_LINES: usize = 6;
const SHOWN_LINES_OF_SLICE: usize = 20;
const SHOWN_UNTESTED: usize = 20;
const SHOWN_LETTERS: usize = 160;

struct Writer<'w, W> {
    out: &'w mut W,
    is_whole: bool,
    /// Whether something has been left out.
    is_cut: bool,
}

/// Unless `is_whole` is set, long lists and long lines are cut short.
pub fn write_text(
    machine: &Machine,
    is_whole: bool,
    palette: Palette,
    out: &mut impl Write,
) -> io::Result<()> {
    writeln!(out, "{}: {}.", palette.strong(&printable(&machine.class)), machine.summary())?;
    if let Some(note) = machine.slice_note() {
        writeln!(out, "{}", printable(&note))?;
    }
    let mut writer = Writer { out, is_whole, is_cut: false };
    let bundles = machine.bundles();
    let ways_from = |state: &str| {
        Vec::from_iter(
            bundles.iter().filter(|bundle| bundle.from == state).flat_map(|bundle| ways(bundle, machine)),
        )
    };
    writer.section(&palette.strong(INIT), &[ways_from(INIT)], SHOWN_LINES)?;
    let shown_lines = if machine.slice.is_some() { SHOWN_LINES_OF_SLICE } else { SHOWN_LINES };
    let shown = writer.limit(machine.states.len(), SHOWN_STATES);
    for (state, behaviours) in machine.states.iter().zip(machine.telling_behaviours()).take(shown) {
        let count = plural(state.concrete_states, "concrete state");
        let heading =
            palette.strong(&state.id) + &if machine.concrete { String::new() } else { format!(", {count}") };
        let mut fields = Vec::new();
        if machine.slice.is_some() {
            fields.extend(state.traits.iter().cloned());
        } else if !state.fields.is_empty() {
            fields.push(state.field_lines().collect::<Vec<_>>().join(", "));
        }
        let behaviours =
            if machine.concrete || machine.slice.is_some() && !is_whole { Vec::new() } else { behaviours };
        writer.section(&heading, &[fields, behaviours, ways_from(&state.id)], shown_lines)?;
    }
    if shown < machine.states.len() {
        writeln!(writer.out, "\nand {} more", plural(machine.states.len() - shown, "state"))?;
    }
    let mut untested = Vec::from_iter(machine.untested());
    untested.sort_by_key(|transition| transition.from == transition.to);
    let untested = untested.iter().map(|transition| {
        format!(
            "{} -> {}  {}: {}",
            transition.from,
            transition.to,
            machine.signature(transition),
            transition.sequence.join("; ")
        )
    });
    let cut_off = machine
        .cut_off
        .iter()
        .map(|stopped| format!("{} {}: {}", stopped.method, stopped.reason, stopped.sequence.join("; ")));
    for (heading, lines) in
        [("Transitions that no test takes", Vec::from_iter(untested)), ("Cut off", cut_off.collect())]
    {
        if !lines.is_empty() {
            writer.section(&palette.bad(heading), &[lines], SHOWN_UNTESTED)?;
        }
    }
    if writer.is_cut { writeln!(writer.out, "\n--all shows everything.") } else { Ok(()) }
}

/// The bundles of a slice are large, so each exception gets a line of its own.
fn ways(bundle: &Bundle, machine: &Machine) -> Vec<String> {
    let mut calls = BTreeMap::<_, Vec<&str>>::new();
    for label in &bundle.labels {
        match label.split_once(" throws ").filter(|_| machine.slice.is_some()) {
            Some((call, exception)) => calls.entry(format!("{exception} from ")).or_default().push(call),
            None => calls.entry(String::new()).or_default().push(label),
        }
    }
    let mark = if bundle.is_untested { "untested: " } else { "" };
    calls
        .iter()
        .map(|(ending, calls)| format!("-> {}  {mark}{ending}{}", bundle.to, calls.join(", ")))
        .collect()
}

impl<W: Write> Writer<'_, W> {
    fn limit(&mut self, count: usize, usual: usize) -> usize {
        self.is_cut |= !self.is_whole && count > usual;
        if self.is_whole { count } else { count.min(usual) }
    }

    fn section(&mut self, heading: &str, lists: &[Vec<String>], usual: usize) -> io::Result<()> {
        writeln!(self.out, "\n{heading}")?;
        for lines in lists {
            let shown = self.limit(lines.len(), usual);
            for line in lines[..shown].iter().map(|line| printable(line)) {
                let letters = self.limit(line.chars().count(), SHOWN_LETTERS);
                let end = line.char_indices().nth(letters).map_or(line.len(), |(end, _)| end);
                writeln!(self.out, "  {}{}", &line[..end], if end < line.len() { "…" } else { "" })?;
            }
            if shown < lines.len() {
                writeln!(self.out, "  and {} more", lines.len() - shown)?;
            }
        }
        Ok(())
    }
}
