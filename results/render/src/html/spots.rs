//! The *spots* of a page: the places that a reader can point at, which are its definitions and uses.
//!
//! A spot is a token of the source if one is found. Otherwise it is a *chip*, a small label at the end of a row.

use std::collections::BTreeMap;

use ducat_coverage::Status;
use ducat_method::items::Position;
use ducat_text::printable;

/// A row of the listing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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

#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub id: usize,
    /// Missed if any of its pairs is. `None` for a definition that has no pair.
    pub status: Option<Status>,
}

#[derive(Default)]
pub(super) struct Spots {
    by_place: BTreeMap<Place, Spot>,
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
    /// Notes that one more pair starts or ends at a place, and gives the id of its spot.
    pub fn add(&mut self, place: Place, status: Option<Status>) -> usize {
        let id = self.by_place.len();
        let spot = self.by_place.entry(place).or_insert(Spot { id, status });
        let is_missed = [spot.status, status].contains(&Some(Status::Missed));
        spot.status = if is_missed { Some(Status::Missed) } else { spot.status.max(status) };
        spot.id
    }

    pub fn at_token(&self, token: usize) -> Option<Spot> {
        self.by_place.get(&Place::Token(token)).copied()
    }

    /// The chips of a row with their labels, in the order of the code.
    pub fn chips_on(&self, row: ListingRow) -> impl Iterator<Item = (&str, Spot)> {
        let from_row_on = self.by_place.range(Place::Chip { row, offset: 0, label: String::new() }..);
        from_row_on.map_while(move |(place, &spot)| match place {
            Place::Chip { row: other, label, .. } if *other == row => Some((label.as_str(), spot)),
            _ => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use ducat_coverage::Status::{Covered, Ignored, Missed};

    use super::*;

    #[test]
    fn a_spot_is_missed_if_any_of_its_pairs_is() {
        for (statuses, expected) in [
            ([Some(Missed), Some(Covered)], Some(Missed)),
            ([Some(Covered), Some(Missed)], Some(Missed)),
            ([Some(Ignored), Some(Covered)], Some(Covered)),
            ([Some(Ignored), None], Some(Ignored)),
        ] {
            let mut spots = Spots::default();
            assert_eq!(statuses.map(|status| spots.add(Place::Token(7), status)), [0, 0]);
            assert_eq!(spots.at_token(7).unwrap().status, expected);
        }
    }

    #[test]
    fn the_chips_of_a_row_are_in_the_order_of_the_code() {
        let mut spots = Spots::default();
        for (variable, line, offset) in [("b", 3, 9), ("c", 4, 0), ("z", 3, 2), ("d", 0, 5)] {
            spots.add(Place::chip(0, "set", variable, Some(Position { line, offset })), None);
        }
        let labels = |row| spots.chips_on(row).map(|(label, _)| label).collect::<Vec<_>>();
        assert_eq!(labels(ListingRow::Line(3)), ["set z", "set b"]);
        assert_eq!(labels(ListingRow::Header(0)), ["set d @5"]);
    }
}
