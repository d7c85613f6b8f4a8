//! Lists the instructions that write and read a local, a field of `this` or one of the class's statics.

use ducat_classfile::opcode::*;
use ducat_classfile::{Label, MemberRef, descriptor};
use ducat_data::{Change, MethodChanges};
use fixedbitset::FixedBitSet;
use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::graph::Graph;
use super::properties::PropertyAccess;
use crate::idioms::Idioms;
use crate::indices::{DefinitionIndex, LocationIndex, VariableIndex};
use crate::inlining::Owner;
use crate::{Method, Result, aspects};

/// Where a value is kept. Several variables may take turns in one slot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Location<'a> {
    Slot(u16),
    /// `shadowed` marks a superclass's field that this class hides with one of its own.
    Field {
        name: &'a [u8],
        descriptor: &'a [u8],
        shadowed: bool,
    },
    Static {
        name: &'a [u8],
        descriptor: &'a [u8],
    },
    /// A property as one copy of an inline function sees it. The start of the copy defines it, as an entry would.
    InCopy {
        copy: usize,
        stem: &'a [u8],
    },
}

#[derive(Debug)]
pub struct Definition {
    /// `None` at the method's entry.
    pub at: Option<Label>,
    pub location: LocationIndex,
    /// `None` if only the compiler knows the variable.
    pub variable: Option<VariableIndex>,
    /// For a change to an object: the load of the variable that holds it. It takes effect as `at` completes.
    pub through: Option<Label>,
}

/// A read of a location. It becomes a use if the source shows it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Read {
    pub at: Label,
    pub location: LocationIndex,
}

pub(super) struct Accesses<'a> {
    pub locations: IndexVec<LocationIndex, Location<'a>>,
    pub definitions: IndexVec<DefinitionIndex, Definition>,
    pub reads: Vec<Read>,
}

impl<'a> Accesses<'a> {
    pub fn of(method: &Method<'a>, graph: &Graph, idioms: &Idioms, on_this: &FixedBitSet) -> Result<Self> {
        let mut locations: IndexVec<_, _> =
            parameter_slots(method)?.into_iter().map(Location::Slot).collect();
        let parameters = locations.len();
        let mut indexes: FxHashMap<_, _> = locations.iter().copied().zip(locations.indices()).collect();
        let mut writes = Vec::new();
        let mut reads = Vec::new();
        for at in graph.reachable_blocks().flat_map(|block| block.labels.clone()) {
            let alias = idioms.aliased_slot(at).map(Location::Slot);
            let property = PropertyAccess::at(method, at);
            let place = match (property, method.inlined.opened_copy(at)) {
                (Some(access), Some(copy)) => {
                    location_in_copy(method, copy, access, on_this[at], &locations.raw)
                }
                (Some(access), None) if method.instructions()[at].is_call() => {
                    let is_own = method.inlined.owner(at) == Owner::Method;
                    if is_own { access.own_location(method, on_this[at]) } else { None }
                }
                _ => alias.or_else(|| location_at(method, at, on_this)),
            };
            let Some(place) = place else { continue };
            let location = *indexes.entry(place).or_insert_with(|| locations.push(place));
            let opcode = match property {
                Some(PropertyAccess { writes: true, .. }) => PUTFIELD,
                Some(_) => GETFIELD,
                None => {
                    method.field_access(at).map_or(method.instructions()[at].opcode, |access| access.opcode)
                }
            };
            if matches!(opcode, ILOAD..=ALOAD | IINC | GETFIELD | GETSTATIC) {
                reads.push(Read { at, location });
            }
            if matches!(opcode, ISTORE..=ASTORE | IINC | PUTFIELD | PUTSTATIC) && !idioms.is_reload(at) {
                writes.push(Definition { at: Some(at), location, variable: None, through: None });
            }
        }
        for (location, place) in locations.iter_enumerated() {
            if let &Location::InCopy { copy, .. } = place {
                writes.push(Definition {
                    at: method.inlined.openings[copy],
                    location,
                    variable: None,
                    through: None,
                });
            }
        }
        writes.sort_by_key(|definition| definition.at);
        let at_entry = locations
            .indices()
            .filter(|&location| location < parameters || !matches!(locations[location], Location::Slot(_)))
            .map(|location| Definition { at: None, location, variable: None, through: None });
        Ok(Self { definitions: at_entry.chain(writes).collect(), locations, reads })
    }

    /// Stored changes may come from another build, so one that does not fit the code is passed over.
    pub fn add_changes(&mut self, method: &Method, changes: &MethodChanges) {
        for &change in &changes.changes {
            self.definitions.extend(self.definition_by(method, change));
        }
        self.definitions.sort_by_key(|definition| (definition.at, definition.location));
        self.definitions.dedup_by_key(|definition| (definition.at, definition.location));
    }

    fn definition_by(&self, method: &Method, change: Change) -> Option<Definition> {
        let at = method.instruction_at(change.at)?;
        let load = method.instruction_at(change.load)?;
        let read = self.reads[self.reads.binary_search_by_key(&load, |read| read.at).ok()?];
        Some(Definition { at: Some(at), location: read.location, variable: None, through: Some(load) })
    }
}

/// The first slot of `this`, if there is one, and of each parameter.
pub(crate) fn parameter_slots(method: &Method) -> Result<Vec<u16>> {
    descriptor::method_slots(method.member.descriptor)?;
    let mut slots = if method.is_static() { vec![] } else { vec![0] };
    let mut next = slots.len() as u16;
    descriptor::visit_parameters(method.member.descriptor, |parameter| {
        slots.push(next);
        next += descriptor::slots(parameter);
    })?;
    Ok(slots)
}

/// The location of a property of the function's own object or class. `known` has those of earlier instructions.
fn location_in_copy<'a>(
    method: &Method,
    copy: usize,
    access: PropertyAccess<'a>,
    is_on_this: bool,
    known: &[Location<'a>],
) -> Option<Location<'a>> {
    // A companion's are in the class around it.
    let is_of_class =
        || method.inlined.copies[copy].class.as_bytes().starts_with(access.member.owner.as_bytes());
    let is_variable = if access.has_object { is_on_this } else { is_of_class() };
    if !is_variable {
        return None;
    }
    let is_same = |location: &Location| match *location {
        Location::InCopy { copy: other, stem } => other == copy && stem.eq_ignore_ascii_case(access.stem),
        _ => false,
    };
    Some(known.iter().copied().find(is_same).unwrap_or(Location::InCopy { copy, stem: access.stem }))
}

fn location_at<'a>(method: &Method<'a>, label: Label, on_this: &FixedBitSet) -> Option<Location<'a>> {
    let class = method.class;
    let instruction = &method.instructions()[label];
    let Some(access) = method.field_access(label) else { return instruction.slot().map(Location::Slot) };
    let MemberRef { owner, name, descriptor } = access.field;
    match access.opcode {
        GETFIELD | PUTFIELD if on_this.contains(label) => {
            let shadowed = owner != class.file.name
                && class.file.field(name, descriptor).is_some()
                && !aspects::has_foreign_this(class, method.index);
            Some(Location::Field { name, descriptor, shadowed })
        }
        GETSTATIC | PUTSTATIC if access.is_static_variable(method) => {
            Some(Location::Static { name, descriptor })
        }
        _ => None,
    }
}
