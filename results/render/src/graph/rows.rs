//! The text on nodes and edges, which DOT and SVG share.

use ducat_classfile::without_package;
use ducat_coverage::{ClassReport, Criterion, DefinitionIndex, Status};

use super::{Access, Graph, Link, Role};
use crate::drawing::{Row, shortened};
use crate::target::Member;

/// A use names no more definitions than this, and the missed ones first.
const SHOWN_DEFINITIONS: usize = 5;
const SHOWN_LETTERS: usize = 40;

impl Graph<'_> {
    /// The first is its heading.
    pub(super) fn node_rows(&self, index: usize) -> Vec<Row> {
        let node = &self.nodes[index];
        let member = self.member_at(index);
        let name = node.method.map_or(String::new(), |method| short(&self.methods[method].1));
        let place = match (node.role, node.lines.as_slice()) {
            (Role::Frame(part), _) => format!("frame {part}"),
            (Role::Method, _) => name.clone(),
            (Role::Entry, _) => "entry".into(),
            (Role::Exit, _) => "exit".into(),
            (Role::Block, []) => format!("offset {}", node.offset.unwrap_or_default()),
            (Role::Block, [only]) => format!("line {only}"),
            (Role::Block, [first, .., last]) => format!("lines {first}–{last}"),
        };
        let place =
            if name.is_empty() || node.role == Role::Method { place } else { format!("{name} {place}") };
        let mut rows = vec![row(place, node.status, ", never ran")];
        let count = member.filter(|_| node.role == Role::Method).map(|(_, it)| it.totals[Criterion::AllUses]);
        rows.extend(count.filter(|it| it.total > 0).map(|it| Row {
            text: format!("{}/{} pairs", it.covered, it.total),
            is_missed: it.missed() > 0,
        }));
        rows.extend(
            member.iter().flat_map(|&member| node.accesses.iter().map(move |it| access_row(member, it))),
        );
        rows
    }

    pub(super) fn link_rows(&self, link: &Link) -> Vec<Row> {
        let heading = (!link.label.is_empty()).then(|| row(short(&link.label), link.status, ", never taken"));
        let reads = self
            .member_at(link.from)
            .into_iter()
            .flat_map(|member| link.reads.iter().map(move |it| access_row(member, it)));
        heading.into_iter().chain(reads).collect()
    }
}

/// As in "def rate", or "use rate ← 8 ✓ 10 ✗".
fn access_row(member: Member, Access { variable, pairs, .. }: &Access) -> Row {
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
        text += &format!(" {} {}", place_of(member.0, pair.definition), crate::mark_of(pair.status));
    }
    if shown.len() < pairs.len() {
        text += &format!(" +{}", pairs.len() - shown.len());
    }
    Row { text, is_missed: pairs.iter().any(|pair| pair.status == Status::Missed) }
}

/// A definition's line, with its class if that is in another file.
fn place_of(class: &ClassReport, definition: DefinitionIndex) -> String {
    let site = class.site_of(definition);
    let place = match (class.definitions[definition].at, site) {
        (None, Some(site)) if site.is_default => return "default".into(),
        (None, Some(site)) => return format!("{}:entry", short(&site.method_name)),
        (None, None) => return "entry".into(),
        (Some(at), _) if at.line == 0 => format!("@{}", at.offset),
        (Some(at), _) => at.line.to_string(),
    };
    match site.filter(|_| class.line_of(definition).is_none()) {
        Some(site) => format!("{}:{place}", short(without_package(&site.class))),
        None => place,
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

fn short(name: &str) -> String {
    shortened(name, SHOWN_LETTERS)
}
