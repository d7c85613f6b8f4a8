//! Maps each instruction to the first of its copies in the class.

use std::ops::Range;

use ducat_classfile::Label;

use super::Analysed;
use crate::idioms::field_initialisers;

/// An instruction of one of the class's methods.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Spot {
    /// An index into [`Copies::methods`].
    pub method: usize,
    pub label: Label,
}

pub(crate) struct Copies<'f, 'a> {
    pub methods: &'f [Analysed<'a>],
    /// For each constructor but the first: its field initialisers, and where the first has them.
    initialisers: Vec<Option<(Range<Label>, Spot)>>,
}

impl<'f, 'a> Copies<'f, 'a> {
    pub fn of(methods: &'f [Analysed<'a>]) -> Self {
        let mut first = None;
        let initialisers = methods.iter().enumerate().map(|(method, analysed)| {
            let start = field_initialisers::start(&analysed.flow.method)?;
            let original = *first.get_or_insert(Spot { method, label: start });
            let original_code = (&methods[original.method].flow.method, original.label);
            let length = field_initialisers::shared_length(original_code, (&analysed.flow.method, start));
            Some((start..start + length, original))
        });
        Self { methods, initialisers: initialisers.collect() }
    }

    pub fn original(&self, method: usize, label: Label) -> Spot {
        let spot = match &self.initialisers[method] {
            Some((copy, first)) if copy.contains(&label) => {
                Spot { method: first.method, label: first.label + label - copy.start }
            }
            _ => Spot { method, label },
        };
        Spot { label: self.methods[spot.method].flow.idioms.first_copy(spot.label), ..spot }
    }

    /// The first instruction of the block that holds `spot`.
    pub fn block_of(&self, spot: Spot) -> Spot {
        Spot { label: self.methods[spot.method].flow.start_of_written_block(spot.label), ..spot }
    }
}
