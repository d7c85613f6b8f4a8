//! Groups definitions into variables by the uses that they share, and gives each its source name.

use ducat_classfile::{Label, access, display};

use super::accesses::{Location, Read, parameter_slots};
use super::model::{Flow, Reaching, Use, Variable};
use crate::indices::LocationIndex;
use crate::partition::Partition;
use crate::{aspects, idioms};

/// What is known of one group of definitions.
#[derive(Default, Clone, Copy)]
struct Traits<'a> {
    declared_name: Option<&'a [u8]>,
    defined_at_entry: bool,
    is_temporary: bool,
    is_changed: bool,
}

/// Fills in the variables and uses of `flow`, leaving out what only the compiler knows.
pub(super) fn name(flow: &mut Flow, reads: &[Read], reaching: Vec<Reaching>) {
    let mut groups = Partition::new(flow.definitions.len());
    for definitions in &reaching {
        for pair in definitions.windows(2) {
            groups.join(pair[0].index(), pair[1].index());
        }
    }
    // A change to an object is a definition of the variable through which it is made.
    for (index, definition) in flow.definitions.iter().enumerate() {
        let Some(load) = definition.through else { continue };
        let loaded = &reaching[reads.partition_point(|read| read.at < load)];
        if let Some(&definition) = loaded.first() {
            groups.join(definition.index(), index);
        }
    }
    let traits = gather_traits(flow, reads, &reaching, &groups);
    for (index, &traits) in traits.iter().enumerate() {
        let first = groups.first_of(index);
        let location = flow.definitions[index].location;
        flow.definitions[index].variable = if first < index {
            flow.definitions[first].variable
        } else if let Some(variable) = variable(flow, location, traits) {
            Some(flow.variables.push(variable))
        } else {
            None
        };
    }
    let uses = reads.iter().zip(reaching).filter_map(|(read, reaching)| {
        let variable = flow.definitions[*reaching.first()?].variable?;
        let is_shown = !flow.idioms.is_ignored(read.at) && !flow.idioms.is_hidden(read.at);
        is_shown.then_some(Use { at: read.at, variable, reaching, decision: None })
    });
    flow.uses = uses.collect();
}

/// The traits of each group, at the index of its first definition.
fn gather_traits<'a>(
    flow: &Flow<'a>,
    reads: &[Read],
    reaching: &[Reaching],
    groups: &Partition,
) -> Vec<Traits<'a>> {
    let name_at = |location: LocationIndex, label: Label| match flow.locations[location] {
        Location::Slot(slot) => flow.method.name_of(slot, label),
        _ => None,
    };
    let mut all_traits = vec![Traits::default(); flow.definitions.len()];
    for (read, definitions) in reads.iter().zip(reaching) {
        if let Some(&definition) = definitions.first() {
            let traits = &mut all_traits[groups.first_of(definition.index())];
            traits.declared_name = traits.declared_name.or_else(|| name_at(read.location, read.at));
        }
    }
    for (index, definition) in flow.definitions.iter().enumerate() {
        let traits = &mut all_traits[groups.first_of(index)];
        traits.declared_name = traits.declared_name.or_else(|| match definition.at {
            Some(at) => flow.method.name_stored(at),
            None => name_at(definition.location, 0),
        });
        traits.is_changed |= definition.through.is_some();
        traits.defined_at_entry |= definition.at.is_none();
        traits.is_temporary |= definition.at.is_some_and(|at| {
            flow.idioms.is_hidden(at)
                || flow.idioms.is_ignored(at)
                || flow.method.weave.stand_in(at).is_some()
        });
    }
    all_traits
}

fn variable(flow: &Flow, location: LocationIndex, traits: Traits) -> Option<Variable> {
    let class = flow.method.class;
    let is_inlined = traits.declared_name.is_some_and(idioms::is_inlined);
    let named =
        |name| Variable { name, location, is_anonymous: false, is_inlined, is_changed: traits.is_changed };
    match flow.locations[location] {
        Location::Field { name, shadowed: true, .. } => Some(named(format!("super.{}", display(name)))),
        Location::Field { name, descriptor, .. } => idioms::field_name(class, name, descriptor).map(named),
        Location::InCopy { stem, .. } => Some(Variable { is_inlined: true, ..named(display(stem).into()) }),
        Location::Static { name, descriptor } => {
            let introduced = aspects::introduced_static_name(&flow.method, name);
            introduced.or_else(|| idioms::static_name(class, name, descriptor)).map(named)
        }
        Location::Slot(slot)
            if traits.defined_at_entry
                && (flow.method.this_slot() == Some(slot)
                    || aspects::is_added_parameter(&flow.method, slot)) =>
        {
            None
        }
        Location::Slot(slot) => {
            let parameter = if traits.defined_at_entry { parameter(flow, slot) } else { None };
            if parameter.is_some_and(|(_, flags)| flags & access::SYNTHETIC != 0) {
                return None;
            }
            match traits.declared_name.or(parameter.and_then(|(name, _)| name)) {
                Some(name) => idioms::local_name(class, name).map(named),
                None if class.keeps_names || traits.is_temporary => None,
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
    let position = parameter_slots(method).ok()?.iter().position(|&first| first == slot)?;
    let parameters = method.class.file.parameters(method.member);
    parameters.get(position.checked_sub(usize::from(!method.is_static()))?).copied()
}
