//! Groups definitions into variables by the uses that they share, and gives each its source name.

use ducat_classfile::{Label, access, display};

use super::accesses::{Read, parameter_slots};
use super::{Flow, Location, Reaching, Use};
use crate::aspects;
use crate::idioms::{self, Partition};

/// Definitions that meet at a use. One variable of the source may be several of these.
#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub location: usize,
    /// Whether the name is only a slot number, because the class has no debug table.
    pub is_anonymous: bool,
    /// Whether it belongs to a copy of an inline function.
    pub is_inlined: bool,
    /// Whether a change to its object is among its definitions.
    pub is_changed: bool,
}

/// What is known of one group of definitions.
#[derive(Default, Clone, Copy)]
struct Clues<'a> {
    declared_name: Option<&'a [u8]>,
    defined_at_entry: bool,
    is_temporary: bool,
    is_changed: bool,
}

/// Fills in the variables and uses of `flow`, leaving out what only the compiler knows.
pub(super) fn name(flow: &mut Flow, reads: &[Read], reaching: Vec<Reaching>) {
    let mut groups = Partition::new(flow.definitions.len());
    for rivals in &reaching {
        for pair in rivals.windows(2) {
            groups.join(pair[0], pair[1]);
        }
    }
    for (index, load) in
        flow.definitions.iter().enumerate().filter_map(|(index, it)| Some((index, it.through?)))
    {
        let loaded = &reaching[reads.partition_point(|read| read.at < load)];
        if let Some(&definition) = loaded.first() {
            groups.join(definition, index);
        }
    }
    let clues = gather_clues(flow, reads, &reaching, &groups);
    for (index, &clues) in clues.iter().enumerate() {
        let first = groups.first_of(index);
        let location = flow.definitions[index].location;
        flow.definitions[index].variable = if first < index {
            flow.definitions[first].variable
        } else {
            variable(flow, location, clues).map(|variable| {
                flow.variables.push(variable);
                flow.variables.len() - 1
            })
        };
    }
    let uses = reads.iter().zip(reaching).filter_map(|(read, reaching)| {
        let variable = flow.definitions[*reaching.first()?].variable?;
        let is_shown = !flow.idioms.is_ignored(read.at) && !flow.idioms.is_hidden(read.at);
        is_shown.then_some(Use { at: read.at, variable, reaching, decision: None })
    });
    flow.uses = uses.collect();
}

/// The clues of each group, at the index of its first definition.
fn gather_clues<'a>(
    flow: &Flow<'a>,
    reads: &[Read],
    reaching: &[Reaching],
    groups: &Partition,
) -> Vec<Clues<'a>> {
    let name_at = |location: usize, label: Label| match flow.locations[location] {
        Location::Slot(slot) => flow.method.name_of(slot, label),
        _ => None,
    };
    let mut all_clues = vec![Clues::default(); flow.definitions.len()];
    for (read, rivals) in reads.iter().zip(reaching) {
        if let Some(&definition) = rivals.first() {
            let clues = &mut all_clues[groups.first_of(definition)];
            clues.declared_name = clues.declared_name.or_else(|| name_at(read.location, read.at));
        }
    }
    for (index, definition) in flow.definitions.iter().enumerate() {
        let clues = &mut all_clues[groups.first_of(index)];
        clues.declared_name = clues.declared_name.or_else(|| match definition.at {
            Some(at) => flow.method.name_stored(at),
            None => name_at(definition.location, 0),
        });
        clues.is_changed |= definition.through.is_some();
        clues.defined_at_entry |= definition.at.is_none();
        clues.is_temporary |= definition.at.is_some_and(|at| {
            flow.idioms.is_hidden(at)
                || flow.idioms.is_ignored(at)
                || flow.method.weave.stand_in(at).is_some()
        });
    }
    all_clues
}

fn variable(flow: &Flow, location: usize, clues: Clues) -> Option<Variable> {
    let class = flow.method.class;
    let is_inlined = clues.declared_name.is_some_and(idioms::is_inlined);
    let named =
        |name| Variable { name, location, is_anonymous: false, is_inlined, is_changed: clues.is_changed };
    match flow.locations[location] {
        Location::Field { name, shadowed: true, .. } => Some(named(format!("super.{}", display(name)))),
        Location::Field { name, descriptor, .. } => idioms::field_name(class, name, descriptor).map(named),
        Location::Static { name, descriptor } => {
            aspects::static_name(&flow.method, name, descriptor).map(named)
        }
        Location::Slot(slot)
            if clues.defined_at_entry
                && (flow.method.this_slot() == Some(slot)
                    || aspects::is_added_parameter(&flow.method, slot)) =>
        {
            None
        }
        Location::Slot(slot) => {
            let parameter = clues.defined_at_entry.then(|| parameter(flow, slot)).flatten();
            if parameter.is_some_and(|(_, flags)| flags & access::SYNTHETIC != 0) {
                return None;
            }
            match clues.declared_name.or(parameter.and_then(|(name, _)| name)) {
                Some(name) => idioms::local_name(class, name).map(named),
                None if class.keeps_names || clues.is_temporary => None,
                None => Some(Variable { is_anonymous: true, ..named(format!("local{slot}")) }),
            }
        }
    }
}

/// What `javac -parameters` recorded of the parameter in `slot`. A debug table says it better.
fn parameter<'a>(flow: &Flow<'a>, slot: u16) -> Option<(Option<&'a [u8]>, u16)> {
    let method = &flow.method;
    if method.class.keeps_names {
        return None;
    }
    let position = parameter_slots(method).ok()?.iter().position(|&it| it == slot)?;
    let parameters = method.class.file.parameters(method.member);
    parameters.get(position.checked_sub(usize::from(!method.is_static()))?).copied()
}
