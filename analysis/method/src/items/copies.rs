//! Maps each instruction to the first of its copies in the class.

use ducat_classfile::Label;

use super::analysed::AnalysedMethod;
use crate::idioms::field_initialisers;

/// An instruction of one of the class's methods.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct InstructionRef {
    /// An index into [`Copies::methods`].
    pub method: usize,
    pub label: Label,
}

pub(crate) struct Copies<'f, 'a> {
    pub methods: &'f [AnalysedMethod<'a>],
    /// For each constructor: the instructions of its field initialisers, and where the first has each.
    initialisers: Vec<Vec<(Label, InstructionRef)>>,
}

impl<'f, 'a> Copies<'f, 'a> {
    pub fn of(methods: &'f [AnalysedMethod<'a>]) -> Self {
        let mut first = None;
        let initialisers = methods.iter().enumerate().map(|(method, analysed)| {
            let Some(start) = field_initialisers::start(&analysed.flow.method) else { return Vec::new() };
            let original = *first.get_or_insert(InstructionRef { method, label: start });
            let original_code = (&methods[original.method].flow.method, original.label);
            let shared = field_initialisers::shared(original_code, (&analysed.flow.method, start));
            shared.into_iter().map(|(label, copy)| (copy, InstructionRef { label, ..original })).collect()
        });
        Self { methods, initialisers: initialisers.collect() }
    }

    pub fn original(&self, method: usize, label: Label) -> InstructionRef {
        let shared = &self.initialisers[method];
        let found = shared.binary_search_by_key(&label, |&(copy, _)| copy);
        let instruction = found.map_or(InstructionRef { method, label }, |position| {
            let (_, original) = shared[position];
            original
        });
        InstructionRef {
            label: self.methods[instruction.method].flow.idioms.first_copy(instruction.label),
            ..instruction
        }
    }

    /// The first instruction of the block that holds `instruction`.
    pub fn block_of(&self, instruction: InstructionRef) -> InstructionRef {
        InstructionRef {
            label: self.methods[instruction.method].flow.start_of_written_block(instruction.label),
            ..instruction
        }
    }
}
