//! Draws a state machine. A transition that no test takes is dashed.

use std::collections::HashMap;
use std::io::{self, Write};

use ducat_coverage::machine::{Bundle, INIT, Machine, UNCLASSIFIED};
use ducat_text::plural;
use maud::{Markup, PreEscaped, html};

use crate::graph::dot::MISSED;
use crate::graph::figure::{Figure, Order, Part};
use crate::graph::rows::{Row, plain_row, shortened};
use crate::graph::shapes::STYLE;
pub use crate::html::machine::page;

/// A picture has as many of the first states as so many arrows allow: in an abstract machine, and in a concrete one.
const MAX_ARROWS: [usize; 2] = [36, 200];

const SHOWN_FIELDS: usize = 6;
const SHOWN_BEHAVIOURS: usize = 6;
const SHOWN_LABELS: usize = 4;
const SHOWN_LETTERS: usize = 56;
/// The rows of one behaviour.
const SHOWN_ROWS: usize = 3;

pub fn write_dot(machine: &Machine, out: &mut impl Write) -> io::Result<()> {
    figure(machine, usize::MAX).write_dot(out)
}

pub fn svg(machine: &Machine) -> String {
    picture(machine, html! { style { (PreEscaped(STYLE)) } }) + "\n"
}

pub(crate) fn picture(machine: &Machine, head: Markup) -> String {
    figure(machine, MAX_ARROWS[usize::from(machine.concrete)]).picture(head)
}

fn short(text: &str) -> Row {
    plain_row(&shortened(text, SHOWN_LETTERS))
}

fn first_rows(lines: &[String], count: usize, rows: impl Fn(&str) -> Vec<Row>) -> Vec<Row> {
    let shown = if lines.len() > count { count - 1 } else { lines.len() };
    let rest = (shown < lines.len()).then(|| plain_row(&format!("and {} more", lines.len() - shown)));
    lines[..shown].iter().flat_map(|line| rows(line)).chain(rest).collect()
}

/// Broken after commas.
fn wrapped(behaviour: &str) -> Vec<Row> {
    let mut lines = Vec::<String>::new();
    for part in behaviour.split_inclusive(", ") {
        let is_last = lines.len() == SHOWN_ROWS;
        match lines.last_mut() {
            Some(line) if is_last || line.len() + part.len() <= SHOWN_LETTERS => *line += part,
            Some(_) => lines.push(format!("\u{a0}\u{a0}{part}")),
            None => lines.push(part.into()),
        }
    }
    lines.iter().map(|line| short(line.trim_end())).collect()
}

fn figure(machine: &Machine, max_arrows: usize) -> Figure {
    // The unclassified state has arrows to most others, so it is not put off until the end.
    let (unclassified, states): (Vec<_>, Vec<_>) =
        machine.states.iter().zip(machine.telling_behaviours()).partition(|it| it.0.id == UNCLASSIFIED);
    let numbers: HashMap<_, _> = [INIT]
        .into_iter()
        .chain(states.iter().map(|it| &*it.0.id))
        .zip(0..)
        .chain([(UNCLASSIFIED, 0)])
        .collect();
    let mut bundles = machine.bundles();
    let last_of = |it: &Bundle| numbers[it.from].max(numbers[it.to]);
    bundles.sort_by_key(last_of);
    let count = bundles.get(max_arrows).map_or(states.len(), |it| last_of(it).max(2) - 1).min(states.len());

    let part = |rows, class: &str, style: &str| Part { rows, class: class.into(), style: style.into() };
    let mut boxes = vec![part(vec![plain_row(INIT)], "frame", ", style=rounded")];
    for (state, behaviours) in states[..count].iter().chain(&unclassified) {
        let size = if machine.concrete {
            String::new()
        } else {
            format!(", {}", plural(state.concrete_states, "concrete state"))
        };
        let mut rows = vec![plain_row(&format!("{}{size}", state.id))];
        rows.extend(first_rows(&Vec::from_iter(state.field_lines()), SHOWN_FIELDS, |line| vec![short(line)]));
        rows.extend(first_rows(if machine.concrete { &[] } else { behaviours }, SHOWN_BEHAVIOURS, wrapped));
        boxes.push(if state.id == UNCLASSIFIED {
            part(rows, "ignored", ", style=dotted")
        } else {
            part(rows, "", "")
        });
    }
    let mut arrows = Vec::<(usize, usize, Part)>::new();
    for bundle in bundles.iter().filter(|it| last_of(it) <= count) {
        let [from, to] =
            [bundle.from, bundle.to].map(|id| if id == UNCLASSIFIED { count + 1 } else { numbers[id] });
        let mark = if bundle.is_untested { "✗ " } else { "" };
        let rows = first_rows(&bundle.labels, SHOWN_LABELS, |label| vec![short(&format!("{mark}{label}"))]);
        let rows = rows.into_iter().map(|row| Row { is_missed: bundle.is_untested, ..row });
        match arrows.iter_mut().find(|it| from == to && (it.0, it.1) == (from, to)) {
            Some((_, _, other)) => *other = part(other.rows.drain(..).chain(rows).collect(), "", ""),
            None if bundle.is_untested => arrows.push((from, to, part(rows.collect(), "missed", MISSED))),
            None => arrows.push((from, to, part(rows.collect(), "", ""))),
        }
    }
    let rest = || {
        vec![
            plain_row(&format!("{count} of {} are drawn.", plural(states.len(), "state"))),
            plain_row("--format dot has all."),
        ]
    };
    boxes.extend((count < states.len()).then(|| part(rest(), "ignored", "")));
    Figure { order: Order::Ranks, title: format!("States of {}", machine.class), boxes, arrows }
}
