//! Gives each definition that a probe asks about a mark, and keeps the latest mark in a shadow local.
//!
//! A mark is one bit, so that a probe can pass the OR of several shadows. Variables that meet at a probe
//! get different bits while there are enough. A variable with more than 32 definitions numbers them instead.

use std::collections::BTreeMap;

use ducat_classfile::opcode::ISHL;
use ducat_classfile::{AddedLocal, Patch, Place, Snippet};
use ducat_method::Flow;

use crate::plan::{News, Shadow};
use crate::{Error, Result};

/// Each one makes the method's stack frame larger, and deep recursion overflow sooner.
pub(crate) const MAX_SHADOWS: usize = 1024;

pub(crate) struct Shadows {
    locals: BTreeMap<Shadow, AddedLocal>,
    /// For each variable: the bits of its definitions, or 0 if they are numbered or not asked about.
    bits: Vec<u32>,
    /// For each definition that is asked about: the position of its bit, or its number.
    marks: Vec<Option<u16>>,
}

impl Shadows {
    pub fn allocate(flow: &Flow, probes: &[(Place, News)], patch: &mut Patch) -> Result<Self> {
        let mut shadows = Self {
            locals: BTreeMap::new(),
            bits: vec![0; flow.variables.len()],
            marks: vec![None; flow.definitions.len()],
        };
        let mut probes_of = vec![Vec::<usize>::new(); flow.variables.len()];
        for (index, (_, news)) in probes.iter().enumerate() {
            for question in &news.questions {
                let read = &flow.uses[question.read];
                for shadow in [Shadow::Live(flow.variables[read.variable].location), question.shadow] {
                    shadows.locals.entry(shadow).or_insert_with(|| patch.add_local());
                }
                for &definition in read.reaching.iter() {
                    shadows.marks[definition] = Some(0);
                }
                probes_of[read.variable].push(index);
            }
        }
        if shadows.locals.len() > MAX_SHADOWS {
            return Err(Error::TooManyShadows);
        }
        shadows.choose_marks(flow, &probes_of, probes.len());
        Ok(shadows)
    }

    fn choose_marks(&mut self, flow: &Flow, probes_of: &[Vec<usize>], probe_count: usize) {
        let mut definitions_of = vec![Vec::new(); flow.variables.len()];
        for (index, definition) in flow.definitions.iter().enumerate() {
            if let Some(variable) = definition.variable.filter(|_| self.marks[index].is_some()) {
                definitions_of[variable].push(index);
            }
        }
        let mut taken_at = vec![0u32; probe_count];
        for (variable, (definitions, probes)) in definitions_of.iter().zip(probes_of).enumerate() {
            let taken = probes.iter().fold(0, |taken, &probe| taken | taken_at[probe]);
            let avoided = if definitions.len() <= taken.count_zeros() as usize { taken } else { 0 };
            let marks = (0..).filter(|&mark| mark >= 32 || avoided & (1 << mark) == 0);
            for (&definition, mark) in definitions.iter().zip(marks) {
                self.marks[definition] = Some(mark);
                if definitions.len() <= 32 {
                    self.bits[variable] |= 1 << mark;
                }
            }
            for &probe in probes.iter() {
                taken_at[probe] |= self.bits[variable];
            }
        }
    }

    pub fn local(&self, shadow: Shadow) -> AddedLocal {
        self.locals[&shadow]
    }

    /// The bits that a variable's shadow can hold, or `None` if it holds numbers.
    pub fn bits_of(&self, variable: usize) -> Option<u32> {
        Some(self.bits[variable]).filter(|&bits| bits != 0)
    }

    pub fn all(&self) -> impl Iterator<Item = (Shadow, AddedLocal)> {
        self.locals.iter().map(|(&shadow, &local)| (shadow, local))
    }

    pub fn is_marked(&self, definition: usize) -> bool {
        self.marks[definition].is_some()
    }

    pub fn mark_of(&self, definition: usize) -> u16 {
        self.marks[definition].unwrap_or_default()
    }

    /// Lets every frame declare the shadows. It must come before [`Self::maintain`].
    pub fn clear_at_entry(&self, patch: &mut Patch) {
        for &local in self.locals.values() {
            patch.at(Place::Entry).push(0).store(local);
        }
    }

    /// Adds the code that updates the shadows. It must follow the probes, which read the old values.
    pub fn maintain(&self, flow: &Flow, patch: &mut Patch) {
        for (&shadow, &copy) in &self.locals {
            if let Shadow::SavedAt(read) = shadow {
                let read = &flow.uses[read];
                let live = self.local(Shadow::Live(flow.variables[read.variable].location));
                patch.at(Place::Before(read.at)).load(live).store(copy);
            }
        }
        for (index, definition) in flow.definitions.iter().enumerate() {
            let place = match definition.at {
                None => Place::Entry,
                Some(at) if definition.through.is_some() => Place::FallThrough(at),
                // Before the store, since the place after it may be a join. Nothing between can throw.
                Some(at) => Place::Before(at),
            };
            self.set(flow, index, patch, place);
        }
    }

    /// Makes a definition the latest, if any probe asks about it.
    pub fn set(&self, flow: &Flow, index: usize, patch: &mut Patch, place: Place) {
        let definition = &flow.definitions[index];
        let (Some(variable), Some(mark)) = (definition.variable, self.marks[index]) else { return };
        let mut code = patch.at(place);
        match self.bits_of(variable) {
            Some(_) => push_bit(&mut code, mark),
            None => drop(code.push(mark as i16)),
        }
        code.store(self.local(Shadow::Live(definition.location)));
    }
}

/// A high bit is computed, since a constant for it would fill the pool.
fn push_bit(code: &mut Snippet, position: u16) {
    match position {
        0..15 => code.push(1 << position),
        _ => code.push(1).push(position as i16).combine(ISHL),
    };
}
