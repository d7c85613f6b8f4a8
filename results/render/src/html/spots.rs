//! The places on a page that a reader can point at: the definitions and the uses.

use std::collections::BTreeMap;

use ducat_coverage::Status;

/// A row of the listing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Row {
    Line(u16),
    /// That of a method's header, by the method's number on the page.
    Header(usize),
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Token(usize),
    /// A label at the end of a row, for what has no token.
    Chip(Row, u16, String),
}

#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub id: usize,
    /// Missed if any of its pairs is. `None` for a definition that has no pair.
    pub status: Option<Status>,
}

#[derive(Default)]
pub(super) struct Spots(BTreeMap<Place, Spot>);

impl Spots {
    /// The id of the spot at `place`, where one more pair starts or ends.
    pub fn add(&mut self, place: Place, status: Option<Status>) -> usize {
        let id = self.0.len();
        let spot = self.0.entry(place).or_insert(Spot { id, status });
        spot.status =
            [spot.status, status].into_iter().max_by_key(|&it| (it == Some(Status::Missed), it)).flatten();
        spot.id
    }

    pub fn at_token(&self, token: usize) -> Option<Spot> {
        self.0.get(&Place::Token(token)).copied()
    }

    /// With their labels, in the order of the code.
    pub fn chips_on(&self, row: Row) -> impl Iterator<Item = (&str, Spot)> {
        self.0.range(Place::Chip(row, 0, String::new())..).map_while(move |(place, &spot)| match place {
            Place::Chip(other, _, label) if *other == row => Some((label.as_str(), spot)),
            _ => None,
        })
    }
}
