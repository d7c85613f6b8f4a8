//! What a file says of one gap, within its method: its text, and a mark that tells it from its *twins*, which are the
//! requirements with the same text.
//!
//! ```text
//! c-use rate: `rate = 0` -> `log(rate)` [5c1---a07e3b90d2 2/3]
//! ```
//!
//! The mark has four clues of three digits and a slot of four. A gap with twins also has its rank among them.

use std::fmt;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::sketch::{Surroundings, mix};
use crate::Kind;

const KINDS: [Kind; 4] = [Kind::CUse, Kind::PUse, Kind::Edge, Kind::Tuple];
const NO_CLUE: &str = "---";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Identity {
    pub kind: Kind,
    pub text: String,
    pub mark: Mark,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Mark {
    pub clues: Clues,
    pub slot: u16,
    /// From 0, in the order of the code.
    pub rank: usize,
    /// With itself.
    pub twins: usize,
}

/// Hashes of 12 bits: of all the surroundings, of the guards of both ends, of the statements just outside the two, and
/// of those just between them. One that a twin shares tells nothing, and is absent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Clues([Option<u16>; 4]);

impl Clues {
    /// `origin` tells the method from others of its name.
    pub fn of([definition, used]: [Surroundings; 2], origin: u64) -> Self {
        let guards = mix(mix(origin, definition.guard), used.guard);
        let outside = mix(definition.before, used.after);
        let between = mix(definition.after, used.before);
        Self(
            [mix(mix(guards, outside), between), guards, outside, between]
                .map(|hash| Some(hash as u16 & 0xfff)),
        )
    }

    /// The clues of some twins, each without those that another has too.
    pub fn telling_apart(twins: &[Self]) -> Vec<Self> {
        let mut counts = FxHashMap::<_, usize>::default();
        for clue in twins.iter().flat_map(|twin| twin.0.into_iter().enumerate()) {
            *counts.entry(clue).or_default() += 1;
        }
        let own = |twin: &Self| {
            Self(std::array::from_fn(|at| twin.0[at].filter(|_| counts[&(at, twin.0[at])] == 1)))
        };
        twins.iter().map(own).collect()
    }

    /// Whether each of these holds for a candidate.
    pub fn all_fit(self, candidate: Self) -> bool {
        (0..4).all(|at| self.0[at].is_none() || self.fits(at, candidate))
    }

    pub fn has_neighbours_of(self, candidate: Self) -> bool {
        self.fits(2, candidate) || self.fits(3, candidate)
    }

    pub fn has_guards_of(self, candidate: Self) -> bool {
        self.fits(1, candidate)
    }

    /// How much speaks for a candidate. The guards outweigh both neighbours. Under other guards one neighbour is not
    /// enough: a twin gets that when the statement beside it is deleted.
    pub fn evidence_for(self, candidate: Self) -> usize {
        const WEIGHTS: [usize; 4] = [1, 3, 1, 1];
        let evidence = (0..4).filter(|&at| self.fits(at, candidate)).map(|at| WEIGHTS[at]).sum();
        let has_other_guards = self.0[1].is_some() && !self.has_guards_of(candidate);
        if has_other_guards && evidence < 2 { 0 } else { evidence }
    }

    fn fits(self, at: usize, candidate: Self) -> bool {
        self.0[at].is_some() && self.0[at] == candidate.0[at]
    }
}

/// A hash of a gap's text without its definition, if that is a statement of its own method or the entry.
pub fn use_key(text: &str) -> Option<u64> {
    let (variable, rest) = text.split_once(": ")?;
    let (definition, used) = rest.rsplit_once(" -> `")?;
    let is_local = definition == "entry" || definition.ends_with('`');
    is_local.then(|| mix(xxh3_64(variable.as_bytes()), xxh3_64(used.as_bytes())))
}

impl Identity {
    pub fn key(&self) -> u64 {
        xxh3_64(self.text.as_bytes())
    }

    /// Also gives what follows the mark.
    pub fn parse(line: &str) -> Option<(Self, &str)> {
        let (kind, rest) = line.split_once(' ')?;
        let kind = KINDS.into_iter().find(|known| known.name() == kind)?;
        let (text, rest) = rest.split_once(" [")?;
        let (mark, rest) = rest.split_once(']')?;
        Some((Self { kind, text: text.into(), mark: Mark::parse(mark)? }, rest))
    }
}

impl Mark {
    fn parse(text: &str) -> Option<Self> {
        let (hashes, rank) = text.split_once(' ').unwrap_or((text, "1/1"));
        let (rank, twins) = rank.split_once('/')?;
        let (rank, twins) = (rank.parse::<usize>().ok()?.checked_sub(1)?, twins.parse().ok()?);
        if hashes.len() != 16 || rank >= twins {
            return None;
        }
        let mut clues = [None; 4];
        for (at, clue) in clues.iter_mut().enumerate() {
            let digits = hashes.get(3 * at..3 * at + 3)?;
            if digits != NO_CLUE {
                *clue = Some(u16::from_str_radix(digits, 16).ok()?);
            }
        }
        Some(Self {
            clues: Clues(clues),
            slot: u16::from_str_radix(hashes.get(12..)?, 16).ok()?,
            rank,
            twins,
        })
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Mark { clues, slot, rank, twins } = self.mark;
        write!(out, "{} {} [", self.kind.name(), self.text)?;
        for clue in clues.0 {
            match clue {
                Some(hash) => write!(out, "{hash:03x}")?,
                None => out.write_str(NO_CLUE)?,
            }
        }
        write!(out, "{slot:04x}")?;
        if twins > 1 {
            write!(out, " {}/{twins}", rank + 1)?;
        }
        out.write_str("]")
    }
}
