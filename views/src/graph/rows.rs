//! The text on nodes and edges, which DOT and SVG share.

use ducat_report::Status;
use ducat_report::text::printable;

use super::{Access, Graph, Link, Node};

/// A use names no more definitions than this, and the missed ones first.
const SHOWN_DEFINITIONS: usize = 5;
const SHOWN_LETTERS: usize = 40;

pub(super) struct Row {
    pub text: String,
    pub is_missed: bool,
}

impl Graph<'_> {
    /// The first is its heading.
    pub(super) fn node_rows(&self, node: &Node) -> Vec<Row> {
        let place = match (node.offset, node.lines.as_slice()) {
            (None, _) => "entry".into(),
            (Some(offset), []) => format!("offset {offset}"),
            (_, [only]) => format!("line {only}"),
            (_, [first, .., last]) => format!("lines {first}–{last}"),
        };
        let heading = row(place, node.status, ", never ran");
        [heading].into_iter().chain(node.accesses.iter().map(|access| self.access_row(access))).collect()
    }

    pub(super) fn link_rows(&self, link: &Link) -> Vec<Row> {
        let heading = (!link.label.is_empty()).then(|| row(short(&link.label), link.status, ", never taken"));
        heading.into_iter().chain(link.reads.iter().map(|access| self.access_row(access))).collect()
    }

    /// As in "def rate", or "use rate ← 8 ✓ 10 ✗".
    fn access_row(&self, Access { variable, pairs, .. }: &Access) -> Row {
        if pairs.is_empty() {
            return Row { text: format!("def {}", short(variable)), is_missed: false };
        }
        let mut shown = pairs.clone();
        if shown.len() > SHOWN_DEFINITIONS {
            shown.sort_by_key(|pair| pair.status != Status::Missed);
            shown.truncate(SHOWN_DEFINITIONS);
        }
        let mut text = format!("use {} ←", short(variable));
        for pair in &shown {
            let place = match self.class.definitions[pair.definition].at {
                None => "entry".into(),
                Some(at) if at.line == 0 => format!("@{}", at.offset),
                Some(at) => at.line.to_string(),
            };
            text += &format!(" {place} {}", crate::mark_of(pair.status));
        }
        if shown.len() < pairs.len() {
            text += &format!(" +{}", pairs.len() - shown.len());
        }
        Row { text, is_missed: pairs.iter().any(|pair| pair.status == Status::Missed) }
    }
}

fn row(mut text: String, status: Option<Status>, if_missed: &str) -> Row {
    text += match status {
        Some(Status::Missed) => if_missed,
        Some(Status::Ignored) => ", ignored",
        _ => "",
    };
    Row { text, is_missed: status == Some(Status::Missed) }
}

/// Also fit for XML, which has no way to write the last two characters of the basic plane.
pub(super) fn legible(name: &str) -> String {
    printable(name).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn short(name: &str) -> String {
    let name = legible(name);
    name.char_indices().nth(SHOWN_LETTERS).map_or(name.clone(), |(end, _)| format!("{}…", &name[..end]))
}
