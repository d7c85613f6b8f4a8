//! Whose source each instruction of a method stands for.

use ducat_classfile::Label;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    /// The method itself.
    Method,
    /// One of [`Inlined::copies`].
    Copy(usize),
    /// AspectJ, or the around advice or constructor that it has copied.
    Woven,
    /// Kotlin's own library, or no source at all.
    Nobody,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Function<'a> {
    pub class: &'a str,
    pub name: &'a [u8],
}

#[derive(Default)]
pub(crate) struct Inlined<'a> {
    pub copies: Vec<Function<'a>>,
    /// For each copy, the store that opens its marker, if it has one.
    pub openings: Vec<Option<Label>>,
    /// One for each instruction, or empty if nothing is inlined.
    pub instructions: Vec<Provenance>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Provenance {
    pub owner: Owner,
    /// The line in the owner's file, or 0.
    pub line: u16,
}

impl Inlined<'_> {
    pub fn owner(&self, label: Label) -> Owner {
        self.instructions.get(label).map_or(Owner::Method, |provenance| provenance.owner)
    }

    /// The copy that has an instruction, if it is known where that copy opens.
    pub fn opened_copy(&self, label: Label) -> Option<usize> {
        let Owner::Copy(copy) = self.owner(label) else { return None };
        self.openings[copy].map(|_| copy)
    }
}
