//! Lists the instructions that write and read a local, a field of `this` or one of the class's statics.

use ducat_classfile::opcode::*;
use ducat_classfile::{Label, MemberRef, descriptor};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::{Definition, Graph};
use crate::idioms::Idioms;
use crate::{Method, MethodChanges, Result, aspects};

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
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Read {
    pub at: Label,
    pub location: usize,
}

pub(super) struct Accesses<'a> {
    pub locations: Vec<Location<'a>>,
    pub definitions: Vec<Definition>,
    pub reads: Vec<Read>,
}

impl<'a> Accesses<'a> {
    pub fn of(method: &Method<'a>, graph: &Graph, idioms: &Idioms, on_this: &FixedBitSet) -> Result<Self> {
        let mut locations: Vec<_> = parameter_slots(method)?.into_iter().map(Location::Slot).collect();
        let parameters = locations.len();
        let mut indexes: FxHashMap<_, _> = locations.iter().copied().zip(0..).collect();
        let mut writes = Vec::new();
        let mut reads = Vec::new();
        for at in graph.reachable_blocks().flat_map(|block| block.labels.clone()) {
            let Some(place) = location_at(method, at, on_this) else { continue };
            let location = *indexes.entry(place).or_insert_with(|| {
                locations.push(place);
                locations.len() - 1
            });
            let opcode = method.field_access(at).map_or(method.instructions()[at].opcode, |it| it.opcode);
            if matches!(opcode, ILOAD..=ALOAD | IINC | GETFIELD | GETSTATIC) {
                reads.push(Read { at, location });
            }
            if matches!(opcode, ISTORE..=ASTORE | IINC | PUTFIELD | PUTSTATIC) && !idioms.is_reload(at) {
                writes.push(Definition { at: Some(at), location, variable: None, through: None });
            }
        }
        let at_entry = (0..locations.len())
            .filter(|&location| location < parameters || !matches!(locations[location], Location::Slot(_)))
            .map(|location| Definition { at: None, location, variable: None, through: None });
        Ok(Self { definitions: at_entry.chain(writes).collect(), locations, reads })
    }

    /// Stored changes may be of any origin, so one that does not fit the code is passed over.
    pub fn add_changes(&mut self, method: &Method, changes: &MethodChanges) {
        let label = |offset: u16| method.code.label_at(offset.into()).filter(|&it| it < method.lines.len());
        self.definitions.extend(changes.changes.iter().filter_map(|change| {
            let at = label(change.at)?;
            let load = label(change.load)?;
            let read = self.reads[self.reads.binary_search_by_key(&load, |read| read.at).ok()?];
            Some(Definition { at: Some(at), location: read.location, variable: None, through: Some(load) })
        }));
        self.definitions.sort_by_key(|definition| (definition.at, definition.location));
        self.definitions.dedup_by_key(|definition| (definition.at, definition.location));
    }
}

/// The first slot of `this`, if there is one, and of each parameter.
pub(super) fn parameter_slots(method: &Method) -> Result<Vec<u16>> {
    descriptor::method_slots(method.member.descriptor)?;
    let mut slots = if method.is_static() { vec![] } else { vec![0] };
    let mut next = slots.len() as u16;
    descriptor::visit_parameters(method.member.descriptor, |parameter| {
        slots.push(next);
        next += descriptor::slots(parameter);
    })?;
    Ok(slots)
}

fn location_at<'a>(method: &Method<'a>, label: Label, on_this: &FixedBitSet) -> Option<Location<'a>> {
    let class = method.class;
    let instruction = &method.instructions()[label];
    let Some(access) = method.field_access(label) else { return instruction.slot().map(Location::Slot) };
    let MemberRef { owner, name, descriptor } = access.field;
    match access.opcode {
        GETFIELD | PUTFIELD => on_this.contains(label).then(|| {
            let shadowed = owner != class.file.name
                && class.declared_field(name, descriptor).is_some()
                && !aspects::has_foreign_this(class, method.index);
            Location::Field { name, descriptor, shadowed }
        }),
        _ => access.is_static_variable(method).then_some(Location::Static { name, descriptor }),
    }
}
