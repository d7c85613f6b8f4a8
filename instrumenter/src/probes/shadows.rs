//! Gives each definition that a probe must recognise a *mark*, and keeps the latest mark in a shadow local.
//!
//! A mark is one bit, so that a probe can pass the OR of several shadows. Variables that meet at a probe
//! get different bits while there are enough. A variable with more than 32 definitions numbers them instead.

use std::collections::BTreeMap;

use ducat_classfile::opcode::ISHL;
use ducat_classfile::{AddedLocal, Patch, Place};
use ducat_method::flow::{DefinitionIndex, UseIndex, VariableIndex};
use ducat_method::{Flow, Language};
use index_vec::{IndexVec, index_vec};

use super::plan::{Probe, Shadow};
use super::sites::BITS_IN_SITE;
use crate::{Error, Result};

/// Each one makes the method's stack frame larger, and deep recursion overflow sooner.
pub(crate) const MAX_SHADOWS: usize = 1024;

/// The shadows of one flow's variables.
pub(crate) struct Shadows {
    locals: BTreeMap<Shadow, AddedLocal>,
    /// For each variable: the bits of its definitions, or 0 if they are numbered or have no marks.
    bits: IndexVec<VariableIndex, u32>,
    /// For each definition that has a mark: the position of its bit, or its number.
    marks: IndexVec<DefinitionIndex, Option<u16>>,
}

/// [`Shadows`], with the flow whose indices they use.
#[derive(Clone, Copy)]
pub(crate) struct FlowShadows<'s> {
    pub flow: &'s Flow<'s>,
    shadows: &'s Shadows,
}

impl Shadows {
    /// Adds a local for each shadow that the probes pass, and chooses the marks.
    pub fn allocate(flow: &Flow, probes: &[Probe], patch: &mut Patch) -> Result<Self> {
        let mut shadows = Self {
            locals: BTreeMap::new(),
            bits: index_vec![0; flow.variables.len()],
            marks: index_vec![None; flow.definitions.len()],
        };
        let mut needs_mark: IndexVec<DefinitionIndex, _> = index_vec![false; flow.definitions.len()];
        let mut probes_by_variable: IndexVec<VariableIndex, _> = index_vec![Vec::new(); flow.variables.len()];
        for (probe_index, probe) in probes.iter().enumerate() {
            for shadowed in &probe.proves.shadowed_uses {
                let read = &flow.uses[shadowed.index];
                for shadow in [Shadow::live(flow, read), shadowed.shadow] {
                    shadows.locals.entry(shadow).or_insert_with(|| patch.add_local());
                }
                for &definition in read.reaching.iter() {
                    needs_mark[definition] = true;
                }
                probes_by_variable[read.variable].push(probe_index);
            }
        }
        if shadows.locals.len() > MAX_SHADOWS {
            return Err(Error::TooManyShadows);
        }

        let mut definitions_by_variable: IndexVec<VariableIndex, _> =
            index_vec![Vec::new(); flow.variables.len()];
        for (index, definition) in flow.definitions.iter_enumerated() {
            if let Some(variable) = definition.variable
                && needs_mark[index]
            {
                definitions_by_variable[variable].push(index);
            }
        }
        let mut taken_at_probe = vec![0; probes.len()];
        for (variable, definitions) in definitions_by_variable.iter_enumerated() {
            let its_probes = &probes_by_variable[variable];
            let taken = its_probes.iter().fold(0, |taken, &probe| taken | taken_at_probe[probe]);
            shadows.bits[variable] = shadows.choose_marks(definitions, taken);
            for &probe in its_probes {
                taken_at_probe[probe] |= shadows.bits[variable];
            }
        }
        Ok(shadows)
    }

    /// Marks the definitions of one variable, avoiding the `taken` bits if enough others are free. Returns their bits.
    fn choose_marks(&mut self, definitions: &[DefinitionIndex], taken: u32) -> u32 {
        let avoided = if definitions.len() <= taken.count_zeros() as usize { taken } else { 0 };
        let free_marks = (0..).filter(|&mark| mark >= BITS_IN_SITE || avoided & (1 << mark) == 0);
        let mut bits = 0;
        for (&definition, mark) in definitions.iter().zip(free_marks) {
            self.marks[definition] = Some(mark);
            if definitions.len() <= usize::from(BITS_IN_SITE) {
                bits |= 1 << mark;
            }
        }
        bits
    }

    /// `flow` is the one that they were allocated for.
    pub fn of<'s>(&'s self, flow: &'s Flow<'s>) -> FlowShadows<'s> {
        FlowShadows { flow, shadows: self }
    }
}

impl FlowShadows<'_> {
    pub fn local(self, shadow: Shadow) -> AddedLocal {
        self.shadows.locals[&shadow]
    }

    /// The bits that a variable's shadow can hold, or `None` if it holds numbers.
    pub fn bits_of(self, variable: VariableIndex) -> Option<u32> {
        Some(self.shadows.bits[variable]).filter(|&bits| bits != 0)
    }

    /// Each p-use that copies its shadow, with the local of the copy.
    pub fn saved_at_p_uses(self) -> impl Iterator<Item = (UseIndex, AddedLocal)> {
        self.shadows.locals.iter().filter_map(|(&shadow, &copy)| match shadow {
            Shadow::SavedAt(index) => Some((index, copy)),
            Shadow::Live(_) => None,
        })
    }

    pub fn is_marked(self, definition: DefinitionIndex) -> bool {
        self.shadows.marks[definition].is_some()
    }

    pub fn mark_of(self, definition: DefinitionIndex) -> u16 {
        self.shadows.marks[definition].unwrap_or_default()
    }

    /// Lets every frame declare the shadows. It must come before [`Self::maintain`].
    pub fn clear_at_entry(self, patch: &mut Patch) {
        for &local in self.shadows.locals.values() {
            patch.at(Place::Entry).push(0).store(local);
        }
    }

    /// Adds the code that updates the shadows. It must follow the probes, which read the old values.
    pub fn maintain(self, patch: &mut Patch) {
        for (index, copy) in self.saved_at_p_uses() {
            let read = &self.flow.uses[index];
            patch.at(Place::Before(read.at)).load(self.local(Shadow::live(self.flow, read))).store(copy);
        }
        let is_kotlin = self.flow.method.class.language == Language::Kotlin;
        for (index, definition) in self.flow.definitions.iter_enumerated() {
            let place = match definition.at {
                None => Place::Entry,
                Some(at) if definition.through.is_some() => Place::FallThrough(at),
                // A setter of Kotlin's may throw.
                Some(at) if is_kotlin && self.flow.method.instructions()[at].is_call() => {
                    Place::FallThrough(at)
                }
                // Before the store, since the place after it may be a join. Nothing between can throw.
                Some(at) => Place::Before(at),
            };
            self.set(index, place, patch);
        }
    }

    /// Adds the code that makes a definition the latest, if it has a mark.
    pub fn set(self, index: DefinitionIndex, place: Place, patch: &mut Patch) {
        let definition = &self.flow.definitions[index];
        let Some(variable) = definition.variable else { return };
        let Some(mark) = self.shadows.marks[index] else { return };
        let mut code = patch.at(place);
        match (self.bits_of(variable), mark) {
            (None, _) => code.push(mark as i16),
            (Some(_), 0..15) => code.push(1 << mark),
            // A constant for each high bit would fill the pool.
            (Some(_), _) => code.push(1).push(mark as i16).combine(ISHL),
        };
        code.store(self.local(Shadow::Live(definition.location)));
    }
}
