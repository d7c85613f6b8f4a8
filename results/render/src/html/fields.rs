//! For each field that a page writes or reads, the table of its writers against its readers.

use std::collections::BTreeMap;

use ducat_coverage::wording::{Phrases, call_of};
use ducat_coverage::{Count, DefinitionSite};
use ducat_text::printable;
use serde::Serialize;

use super::crossings::{Crossings, Reading};
use super::page::Page;

#[derive(Serialize)]
pub(super) struct FieldData {
    /// As in `shop.Cart.total`.
    pub name: String,
    /// Without the package, and without the class if the page has only one with fields.
    pub label: String,
    /// Covered and total.
    pub count: [u64; 2],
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

/// `line_of` gives the line of a definition, if it has one.
pub(super) fn of(page: &Page, crossings: &Crossings, line_of: impl Fn(Reading) -> u16) -> Vec<FieldData> {
    let methods = page.classes.iter().flat_map(|&class| class.methods.iter().map(move |it| (class, it)));
    let own = methods.flat_map(|(class, method)| method.pairs().map(move |pair| (class, method, pair)));
    let mut fields = BTreeMap::<_, Vec<_>>::new();
    for reading @ (class, _, pair) in own.chain(crossings.leaving(page).iter().copied()) {
        if let Some(written @ DefinitionSite { field: Some(field), .. }) = class.site_of(pair.definition) {
            fields.entry(field.as_str()).or_default().push((written, reading));
        }
    }
    let owner = |field: &str| field.rsplit_once('.').map(|(class, _)| class.to_owned());
    let has_one_owner =
        fields.keys().next().map(|it| owner(it)) == fields.keys().next_back().map(|it| owner(it));
    let table = Table { page, crossings };
    let data = fields.iter().map(|(&name, pairs)| {
        let label = name.rsplit('.').take(if has_one_owner { 1 } else { 2 }).collect::<Vec<_>>();
        table.of(name, &label.into_iter().rev().collect::<Vec<_>>().join("."), pairs, &line_of)
    });
    data.collect()
}

struct Table<'t> {
    page: &'t Page<'t>,
    crossings: &'t Crossings<'t>,
}

impl Table<'_> {
    fn of(
        &self,
        name: &str,
        label: &str,
        pairs: &[(&DefinitionSite, Reading)],
        line_of: impl Fn(Reading) -> u16,
    ) -> FieldData {
        let writer = |&(written, (class, _, pair)): &(&DefinitionSite, Reading)| {
            (!written.is_default, written.class.clone(), class.definitions[pair.definition].at, written.key)
        };
        let reader = |&(_, (class, method, pair)): &(&DefinitionSite, Reading)| {
            (class.name.clone(), pair.at, method.index)
        };
        let writers: BTreeMap<_, _> = pairs.iter().map(|it| (writer(it), it)).collect();
        let readers: BTreeMap<_, _> = pairs.iter().map(|it| (reader(it), it.1)).collect();
        let rows = Vec::from_iter(writers.keys());
        let columns = Vec::from_iter(readers.keys());
        let mut cells = Vec::new();
        for of_method in pairs.chunk_by(|one, other| std::ptr::eq(one.1.1, other.1.1)) {
            let (class, method, _) = of_method[0].1;
            let phrases = Phrases::new(class, method);
            cells.extend(of_method.iter().map(|it @ &(_, reading @ (.., pair))| {
                let row = rows.partition_point(|&row| *row < writer(it));
                let column = columns.partition_point(|&column| *column < reader(it));
                let words = pair.turn.map(|turn| format!("when {}", phrases.turn(turn))).into_iter();
                let words: Vec<_> = words.chain(pair.level.map(|level| level.name().into())).collect();
                (
                    row,
                    column,
                    pair.status.name(),
                    self.crossings.to_pair(self.page, reading),
                    words.join(", "),
                )
            }));
        }
        let statuses = pairs.iter().map(|(_, (.., pair))| pair.status);
        let Count { covered, total } = Count::of(statuses);
        FieldData {
            name: printable(name),
            label: printable(label),
            count: [covered, total],
            writers: writers
                .values()
                .map(|&&(written, reading)| self.writer(written, line_of(reading)))
                .collect(),
            readers: readers.values().map(|&reading| self.reader(reading)).collect(),
            cells,
        }
    }

    fn writer(&self, written: &DefinitionSite, line: u16) -> Heading {
        let text = if written.is_default {
            "default value".into()
        } else {
            self.name(&written.class, &written.method_name)
        };
        Heading { text, place: place(line), href: self.crossings.to_definition(self.page, written, line) }
    }

    fn reader(&self, reading @ (class, method, pair): Reading) -> Heading {
        let href = Some(self.crossings.to_use(self.page, reading));
        Heading { text: self.name(&class.name, &method.name), place: place(pair.at.line), href }
    }

    fn name(&self, class: &str, method: &str) -> String {
        printable(&call_of(class, method, Some(&self.page.classes[0].name)))
    }
}

fn place(line: u16) -> String {
    if line == 0 { String::new() } else { format!("line {line}") }
}
