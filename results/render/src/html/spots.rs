//! The *spots* of a page: the places that a reader can point at, which are its definitions and uses.
//!
//! A spot is a token of the source if one is found. Otherwise it is a *chip*, a small label at the end of a row.

use std::collections::BTreeMap;

use ducat_method::items::Position;
use ducat_text::printable;
use serde::Serialize;

use crate::source::SourceText;

/// A row of the listing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum ListingRow {
    Line(u16),
    /// The row of a method's header, by the method's number on the page.
    Header(usize),
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Token(usize),
    /// The chips of a row are in the order of their bytecode offsets.
    Chip {
        row: ListingRow,
        offset: u16,
        label: String,
    },
}

#[derive(Default)]
pub(super) struct Spots {
    ids: BTreeMap<Place, usize>,
}

/// The spots as `assets/listing.js` reads them, in the order of the code. Each starts with its id.
#[derive(Default, Serialize)]
pub(super) struct SpotData {
    /// A line, a column from 0 and a length. The last two count UTF-16 units, as scripts do.
    tokens: Vec<[usize; 4]>,
    chips: Vec<(usize, ListingRow, String)>,
}

impl Place {
    /// The chip for an access, as in "read total". One without a line stands by the method of that number.
    pub fn chip(method: usize, verb: &str, variable: &str, at: Option<Position>) -> Self {
        let header = ListingRow::Header(method);
        let variable = printable(variable);
        match at {
            None => Self::Chip { row: header, offset: 0, label: variable },
            Some(Position { line: 0, offset }) => {
                Self::Chip { row: header, offset, label: format!("{verb} {variable} @{offset}") }
            }
            Some(Position { line, offset }) => {
                Self::Chip { row: ListingRow::Line(line), offset, label: format!("{verb} {variable}") }
            }
        }
    }
}

impl Spots {
    /// The id of the spot at a place.
    pub fn add(&mut self, place: Place) -> usize {
        let next = self.ids.len();
        *self.ids.entry(place).or_insert(next)
    }

    /// `source` is the one whose tokens the places name.
    pub fn into_data(self, source: Option<&SourceText>) -> SpotData {
        let mut data = SpotData::default();
        for (place, id) in self.ids {
            match place {
                Place::Token(token) => {
                    data.tokens.extend(source.and_then(|source| located(id, token, source)))
                }
                Place::Chip { row, label, .. } => data.chips.push((id, row, label)),
            }
        }
        data
    }
}

/// Of a token that spans lines, such as a text block, the first line is the spot.
fn located(id: usize, token: usize, source: &SourceText) -> Option<[usize; 4]> {
    let number = source.line_of(token);
    let line = source.line(number)?;
    let span = &source.tokens[token].span;
    let units = |start: usize, end: usize| source.text[start..end].encode_utf16().count();
    Some([id, number, units(line.start, span.start), units(span.start, span.end.min(line.end))])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chips_of_a_row_are_in_the_order_of_the_code() {
        let mut spots = Spots::default();
        for (variable, line, offset) in [("b", 3, 9), ("c", 4, 0), ("z", 3, 2), ("d", 0, 5), ("b", 3, 9)] {
            spots.add(Place::chip(0, "set", variable, Some(Position { line, offset })));
        }
        let expected = r#"[[2,{"line":3},"set z"],[0,{"line":3},"set b"],[1,{"line":4},"set c"],[3,{"header":0},"set d @5"]]"#;
        assert_eq!(serde_json::to_string(&spots.into_data(None).chips).unwrap(), expected);
    }
}
