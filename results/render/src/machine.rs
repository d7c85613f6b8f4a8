//! Draws a state machine. A transition that no test takes is dashed.
//!
//! DOT has the whole machine. A picture has only its first states if all would need too many arrows.

use std::collections::HashMap;
use std::io::{self, Write};

use ducat_coverage::machine::{Bundle, INIT, Machine, State, UNCLASSIFIED};
use ducat_text::plural;

use crate::drawing::dot::{DOTTED, MISSED, ROUNDED};
use crate::drawing::{Arrangement, Drawing, Edge, Node, Row, Style, shortened};
pub use crate::html::machine::page;

/// How many arrows a picture may have. Those of a concrete machine have shorter labels.
const MAX_ABSTRACT_ARROWS: usize = 36;
const MAX_CONCRETE_ARROWS: usize = 200;

const SHOWN_FIELDS: usize = 6;
const SHOWN_BEHAVIOURS: usize = 6;
const SHOWN_LABELS: usize = 4;
const SHOWN_LETTERS: usize = 56;
const ROWS_OF_BEHAVIOUR: usize = 3;

pub fn write_dot(machine: &Machine, out: &mut impl Write) -> io::Result<()> {
    drawing(machine, usize::MAX).write_dot(out)
}

/// A picture that needs no other file.
pub fn svg(machine: &Machine) -> String {
    picture(machine).svg_file()
}

/// The drawing of as many states as fit into a picture.
pub(crate) fn picture(machine: &Machine) -> Drawing {
    drawing(machine, if machine.concrete { MAX_CONCRETE_ARROWS } else { MAX_ABSTRACT_ARROWS })
}

/// Its nodes are the start, the first states, the unclassified state if there is one, and a note if some are left out.
fn drawing(machine: &Machine, max_arrows: usize) -> Drawing {
    let with_behaviours = machine.states.iter().zip(machine.telling_behaviours());
    let (unclassified, states): (Vec<_>, Vec<_>) =
        with_behaviours.partition(|(state, _)| state.id == UNCLASSIFIED);
    // States count from 1. The unclassified one has arrows to most others, so like the start it is always drawn.
    let mut numbers = HashMap::from([(INIT, 0), (UNCLASSIFIED, 0)]);
    numbers.extend(states.iter().map(|(state, _)| state.id.as_str()).zip(1..));
    let later_end = |bundle: &Bundle| numbers[bundle.from].max(numbers[bundle.to]);
    let mut bundles = machine.bundles();
    bundles.sort_by_key(later_end);
    let drawn = match bundles.get(max_arrows) {
        Some(one_too_many) => (later_end(one_too_many).max(2) - 1).min(states.len()),
        None => states.len(),
    };

    let mut nodes = vec![Node { rows: vec![Row::plain(INIT)], style: Style::new("frame", &[ROUNDED]) }];
    for (state, behaviours) in states[..drawn].iter().chain(&unclassified) {
        nodes.push(state_node(machine, state, behaviours));
    }
    if drawn < states.len() {
        let note = format!("{drawn} of {} are drawn.", plural(states.len(), "state"));
        let rows = vec![Row::plain(&note), Row::plain("--format dot has all.")];
        nodes.push(Node { rows, style: Style::new("ignored", &[]) });
    }

    let node_of = |id| if id == UNCLASSIFIED { drawn + 1 } else { numbers[id] };
    let mut edges = Vec::new();
    for bundle in bundles.iter().filter(|bundle| later_end(bundle) <= drawn) {
        add_edge(&mut edges, node_of(bundle.from), node_of(bundle.to), bundle);
    }
    Drawing { title: format!("States of {}", machine.class), arrangement: Arrangement::Compact, nodes, edges }
}

fn state_node(machine: &Machine, state: &State, behaviours: &[String]) -> Node {
    let mut rows = vec![if machine.concrete {
        Row::plain(&state.id)
    } else {
        Row::plain(&format!("{}, {}", state.id, plural(state.concrete_states, "concrete state")))
    }];
    rows.extend(first_rows(&Vec::from_iter(state.field_lines()), SHOWN_FIELDS, |field| {
        vec![short_row(field)]
    }));
    if !machine.concrete {
        rows.extend(first_rows(behaviours, SHOWN_BEHAVIOURS, wrapped));
    }
    let style = if state.id == UNCLASSIFIED { Style::new("ignored", &[DOTTED]) } else { Style::new("", &[]) };
    Node { rows, style }
}

/// A node has room for one edge to itself, so its tested and untested transitions to itself share that.
fn add_edge(edges: &mut Vec<Edge>, from: usize, to: usize, bundle: &Bundle) {
    let mark = if bundle.is_untested { "✗ " } else { "" };
    let mut label =
        first_rows(&bundle.labels, SHOWN_LABELS, |text| vec![short_row(&format!("{mark}{text}"))]);
    for row in &mut label {
        row.is_missed = bundle.is_untested;
    }
    if from == to
        && let Some(shared) = edges.iter_mut().find(|edge| edge.from == from && edge.to == to)
    {
        shared.label.extend(label);
        shared.style = Style::new("", &[]);
    } else {
        let style = if bundle.is_untested { Style::new("missed", MISSED) } else { Style::new("", &[]) };
        edges.push(Edge::new(from, to, label, style));
    }
}

/// The rows of at most `limit` items, of which the last may be "and 3 more".
fn first_rows(items: &[String], limit: usize, rows_of: impl Fn(&str) -> Vec<Row>) -> Vec<Row> {
    let shown = if items.len() > limit { limit - 1 } else { items.len() };
    let mut rows: Vec<_> = items[..shown].iter().flat_map(|item| rows_of(item)).collect();
    if shown < items.len() {
        rows.push(Row::plain(&format!("and {} more", items.len() - shown)));
    }
    rows
}

/// The rows of a behaviour, which is broken after commas.
fn wrapped(behaviour: &str) -> Vec<Row> {
    let mut lines = Vec::<String>::new();
    for part in behaviour.split_inclusive(", ") {
        let is_on_last_row = lines.len() == ROWS_OF_BEHAVIOUR;
        match lines.last_mut() {
            Some(line) if is_on_last_row || line.len() + part.len() <= SHOWN_LETTERS => *line += part,
            Some(_) => lines.push(format!("\u{a0}\u{a0}{part}")),
            None => lines.push(part.into()),
        }
    }
    lines.iter().map(|line| short_row(line.trim_end())).collect()
}

fn short_row(text: &str) -> Row {
    Row::plain(&shortened(text, SHOWN_LETTERS))
}
