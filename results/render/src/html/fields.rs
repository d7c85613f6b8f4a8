//! For each field that a page writes or reads, the table of its writers against its readers.

use std::collections::BTreeMap;

use ducat_coverage::wording::{Mood, Phrases, call_of};
use ducat_coverage::{Count, SiteKey};
use ducat_method::items::Position;
use ducat_text::printable;
use serde::Serialize;

use super::followed_definitions::FollowedDefinitions;
use super::links::{FollowedPair, Links};
use super::page::Page;

#[derive(Serialize)]
pub(super) struct FieldData {
    /// As in `shop.Cart.total`.
    name: String,
    /// Without the package, and without the class if the page has only one with fields.
    label: String,
    /// Covered and total.
    count: [u64; 2],
    writers: Vec<Heading>,
    readers: Vec<Heading>,
    /// Each pair's writer, reader, status, address and the rest of its sentence.
    cells: Vec<(usize, usize, &'static str, String, String)>,
}

#[derive(Serialize)]
struct Heading {
    /// As in "clear()".
    text: String,
    /// As in "line 9".
    place: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    href: Option<String>,
}

/// Tells the rows of a table apart, and orders them: the default value first, and then as the source has them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct WriterKey<'r> {
    is_write: bool,
    class: &'r str,
    at: Option<Position>,
    definition: SiteKey,
}

/// Tells the columns of a table apart, and orders them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ReaderKey<'r> {
    class: &'r str,
    at: Position,
    method: usize,
}

struct Tables<'t> {
    page: &'t Page<'t>,
    links: &'t Links<'t>,
    definitions: &'t FollowedDefinitions<'t>,
}

pub(super) fn of(page: &Page, links: &Links, definitions: &FollowedDefinitions) -> Vec<FieldData> {
    let mut pairs_by_field = BTreeMap::<&str, Vec<_>>::new();
    for &pair in FollowedPair::ending_on(page).iter().chain(links.leaving(page)) {
        if let Some(field) = &pair.written.field {
            pairs_by_field.entry(field).or_default().push(pair);
        }
    }
    let first_class = pairs_by_field.keys().next().map(|field| class_of(field));
    let is_of_one_class = first_class == pairs_by_field.keys().next_back().map(|field| class_of(field));
    let tables = Tables { page, links, definitions };
    let table = |(&field, pairs): (&&str, &Vec<_>)| {
        let left_out = if is_of_one_class { field } else { class_of(field) };
        let label = &field[left_out.rfind('.').map_or(0, |dot| dot + 1)..];
        tables.table(field, label, pairs)
    };
    pairs_by_field.iter().map(table).collect()
}

/// The `shop.Cart` in `shop.Cart.total`.
fn class_of(field: &str) -> &str {
    field.rsplit_once('.').map_or("", |(class, _)| class)
}

impl<'r> WriterKey<'r> {
    fn of(FollowedPair { written, class, pair, .. }: FollowedPair<'r>) -> Self {
        let at = class.definitions[pair.definition].at;
        Self { is_write: !written.is_at_declaration(), class: &written.class, at, definition: written.key }
    }
}

impl<'r> ReaderKey<'r> {
    fn of(FollowedPair { class, method, pair, .. }: FollowedPair<'r>) -> Self {
        Self { class: &class.name, at: pair.at, method: method.index }
    }
}

impl Tables<'_> {
    fn table(&self, field: &str, label: &str, pairs: &[FollowedPair]) -> FieldData {
        let writers: BTreeMap<_, _> = pairs.iter().map(|&pair| (WriterKey::of(pair), pair)).collect();
        let readers: BTreeMap<_, _> = pairs.iter().map(|&pair| (ReaderKey::of(pair), pair)).collect();
        let rows = Vec::from_iter(writers.keys());
        let columns = Vec::from_iter(readers.keys());
        let mut cells = Vec::new();
        for of_method in pairs.chunk_by(FollowedPair::ends_in_same_method) {
            let phrases = Phrases::new(of_method[0].class, of_method[0].method);
            for &followed @ FollowedPair { pair, .. } in of_method {
                let row = rows.partition_point(|&row| *row < WriterKey::of(followed));
                let column = columns.partition_point(|&column| *column < ReaderKey::of(followed));
                let outcome = pair
                    .turn
                    .map(|turn| printable(&format!("when {}", phrases.outcome(turn, Mood::Happens))));
                let words: Vec<_> =
                    outcome.into_iter().chain(pair.level.map(|level| level.name().into())).collect();
                cells.push((
                    row,
                    column,
                    pair.status.name(),
                    self.links.to_pair(self.page, followed),
                    words.join(", "),
                ));
            }
        }
        let Count { covered, total } = Count::of(pairs.iter().map(|followed| followed.pair.status));
        FieldData {
            name: printable(field),
            label: printable(label),
            count: [covered, total],
            writers: writers.values().map(|&pair| self.writer_heading(pair)).collect(),
            readers: readers.values().map(|&pair| self.reader_heading(pair)).collect(),
            cells,
        }
    }

    fn writer_heading(&self, FollowedPair { written, class, pair, .. }: FollowedPair) -> Heading {
        let text = if written.is_default {
            "default value".into()
        } else if let Some(framework) = written.framework {
            format!("filled by {}", framework.name())
        } else {
            self.name(&written.class, &written.method_name)
        };
        let line = self.definitions.line(written, class.definitions[pair.definition].at);
        Heading { text, place: place(line), href: self.links.to_definition(self.page, written, line) }
    }

    fn reader_heading(&self, followed @ FollowedPair { class, method, pair, .. }: FollowedPair) -> Heading {
        let href = Some(self.links.to_use(self.page, followed));
        Heading {
            text: self.name(&class.name, &method.name),
            place: place(class.line_of_use(method, &pair)),
            href,
        }
    }

    fn name(&self, class: &str, method: &str) -> String {
        printable(&call_of(class, method, Some(&self.page.classes[0].name)))
    }
}

fn place(line: u16) -> String {
    if line == 0 { String::new() } else { format!("line {line}") }
}
