//! Draws a state machine. A transition that no test takes is dashed.
//!
//! DOT has the whole machine. A picture has only its first states if all would need too many arrows.
//!
//! A slice is drawn more plainly. It has one arrow from a state to another, and a state's box names the calls that throw
//! there. The other calls that stay in a state are left out.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{self, Write};

use ducat_classfile::innermost_name;
use ducat_coverage::machine::{Bundle, INIT, Machine, State, UNCLASSIFIED};
use ducat_text::plural;

use crate::drawing::dot::{DOTTED, MISSED, ROUNDED};
use crate::drawing::{Arrangement, Drawing, Edge, Node, Row, Style, shortened};
pub use crate::html::machine::page;

/// How many arrows a picture may have. Those of a concrete machine have shorter labels.
const MAX_ABSTRACT_ARROWS: usize = 36;
const MAX_CONCRETE_ARROWS: usize = 200;

/// A slice that ducat chooses has at most 36 between its states. The user's may have any number.
const MAX_SLICE_ARROWS: usize = 80;

const SHOWN_FIELDS: usize = 6;
const SHOWN_BEHAVIOURS: usize = 6;
const SHOWN_EXCEPTIONS: usize = 3;
const SHOWN_LABELS: usize = 4;
const SHOWN_LETTERS: usize = 56;
const ROWS_OF_BEHAVIOUR: usize = 3;

const UNTESTED: &str = "✗ ";

pub fn write_dot(machine: &Machine, out: &mut impl Write) -> io::Result<()> {
    drawing(machine, usize::MAX).write_dot(out)
}

/// A picture that needs no other file.
pub fn svg(machine: &Machine) -> String {
    picture(machine).svg_file()
}

/// The drawing of as many states as fit into a picture.
pub(crate) fn picture(machine: &Machine) -> Drawing {
    let max_arrows = match machine.slice {
        Some(_) => MAX_SLICE_ARROWS,
        None if machine.concrete => MAX_CONCRETE_ARROWS,
        None => MAX_ABSTRACT_ARROWS,
    };
    drawing(machine, max_arrows)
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
    let mut bundles = if machine.slice.is_some() { bundles_of_slice(machine) } else { machine.bundles() };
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
    let mut title = format!("States of {}", machine.class);
    if let Some(slice) = &machine.slice {
        title += &format!(", by {}", slice.by.join(", "));
    }
    Drawing { title, arrangement: Arrangement::Compact, nodes, edges }
}

/// One bundle for each two different states. It is untested if no test goes that way with any call.
fn bundles_of_slice(machine: &Machine) -> Vec<Bundle<'_>> {
    let mut bundles = machine.bundles();
    bundles.retain(|bundle| bundle.from != bundle.to);
    bundles.sort_by_key(|bundle| (bundle.from, bundle.to, bundle.is_untested));
    bundles.dedup_by(|untested, first| {
        let is_same_way = (untested.from, untested.to) == (first.from, first.to);
        if is_same_way {
            untested.labels.retain(|label| !first.labels.contains(label));
            first.labels.extend(untested.labels.iter().map(|label| format!("{UNTESTED}{label}")));
        }
        is_same_way
    });
    bundles
}

/// The rows that name the methods which always throw in a state, though not in every state.
fn refusals(machine: &Machine, state: &State) -> Vec<Row> {
    let returning = || machine.transitions.iter().filter(|transition| transition.throws.is_none());
    let works_somewhere: BTreeSet<_> = returning().map(|transition| &transition.method).collect();
    let works_here: BTreeSet<_> = returning()
        .filter(|transition| transition.from == state.id)
        .map(|transition| &transition.method)
        .collect();
    let mut methods = BTreeMap::<_, BTreeSet<&str>>::new();
    for transition in machine.transitions.iter().filter(|transition| transition.from == state.id) {
        let method = &transition.method;
        if let Some(exception) = &transition.throws
            && works_somewhere.contains(method)
            && !works_here.contains(method)
        {
            methods.entry(innermost_name(exception)).or_default().insert(method);
        }
    }
    let line = |(exception, methods): (&str, BTreeSet<_>)| {
        format!("{exception} from {}", Vec::from_iter(methods).join(", "))
    };
    first_rows(&Vec::from_iter(methods.into_iter().map(line)), SHOWN_EXCEPTIONS, wrapped)
}

fn state_node(machine: &Machine, state: &State, behaviours: &[String]) -> Node {
    let mut rows = vec![if machine.concrete {
        Row::plain(&state.id)
    } else {
        Row::plain(&format!("{}, {}", state.id, plural(state.concrete_states, "concrete state")))
    }];
    if machine.slice.is_some() {
        // The refusals say what throws.
        rows.extend(
            state.traits.iter().filter(|line| !line.ends_with(") throws")).map(|line| short_row(line)),
        );
        rows.extend(refusals(machine, state));
    } else {
        let fields = Vec::from_iter(state.field_lines());
        rows.extend(first_rows(&fields, SHOWN_FIELDS, |field| vec![short_row(field)]));
        if !machine.concrete {
            rows.extend(first_rows(behaviours, SHOWN_BEHAVIOURS, wrapped));
        }
    }
    let style = if state.id == UNCLASSIFIED { Style::new("ignored", &[DOTTED]) } else { Style::new("", &[]) };
    Node { rows, style }
}

/// A node has room for one edge to itself, so its tested and untested transitions to itself share that.
fn add_edge(edges: &mut Vec<Edge>, from: usize, to: usize, bundle: &Bundle) {
    let mark = if bundle.is_untested { UNTESTED } else { "" };
    // A call that throws says more than one more getter.
    let mut labels = bundle.labels.clone();
    if labels.len() > SHOWN_LABELS {
        labels.sort_by_key(|label| !label.contains(" throws "));
    }
    let mut label = first_rows(&labels, SHOWN_LABELS, |text| vec![short_row(&format!("{mark}{text}"))]);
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
